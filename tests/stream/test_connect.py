"""Mistakes at the start get a plain message, with each client."""

import socket

import pytest

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.connect import Connection
from tests.broker.topics import Broker, Topics


@pytest.mark.parametrize("role", ["input", "output", "dead-letter", "passed", "blocked", "review"])
def test_a_missing_topic_is_named_and_not_created(topics, role):
    settings = topics.settings(**{f"{role.replace('-', '_')}_topic": "absent"})
    for _ in range(2):
        with pytest.raises(FilterdError, match=f"has no {role} topic absent,"):
            Connection(settings)


def test_an_unreachable_broker_is_named(client_name):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(FilterdError, match=f"Cannot reach Kafka at {address}"):
            Connection(Settings(brokers=address, client=client_name, connect_timeout=1))


@pytest.mark.parametrize("table", ["kafka", "consumer", "producer"])
def test_an_unknown_client_option_is_named_without_its_value(topics, table):
    options = topics.table().get(table, {}) | {"sasl_pasword": "hunter2"}
    with pytest.raises(FilterdError, match=r"sasl.pasword") as refusal:
        Connection(topics.settings(**{table: options}))
    assert "hunter2" not in str(refusal.value)


def test_options_from_variables_reach_the_client(real_broker, topics, start):
    options = {"session_timeout_ms": "999", "heartbeat_interval_ms": "100", "check_crcs": "false"}
    with pytest.raises(FilterdError, match=r"(?i)invalid.?session.?timeout"):
        start(topics.settings(consumer=options)).outcome.result(60)


def test_a_size_limit_for_every_connection_is_taken(broker, start):
    topics = Topics(broker, "confluent-kafka")
    start(topics.settings(kafka={"message_max_bytes": "2000000"})).ready()


def test_tls_and_sasl(apache_kafka, client_name, start):
    topics = Topics(Broker(apache_kafka.address), client_name)
    topics.send({"id": 1, "text": "hi"})
    start(topics.settings(**apache_kafka.login(client_name))).ready()
    assert [decision["id"] for decision in topics.decisions(1)] == [1]


def test_a_wrong_password_is_refused_and_not_shown(apache_kafka, client_name, caplog):
    options = apache_kafka.login(client_name, "hunter2")
    # kafka-python keeps the broker's reason to itself.
    said = "Cannot reach Kafka" if client_name == "kafka-python" else "invalid credentials"
    with pytest.raises(FilterdError, match=said) as refusal:
        Connection(Settings(client=client_name, connect_timeout=3, **options))
    assert "hunter2" not in f"{refusal.value} {caplog.text}"


@pytest.mark.parametrize(
    "options",
    [
        {"sasl_jaas_config": 'ScramLoginModule required password="hunter2";'},
        {"ssl_key_password": "hunter2", "ssl_key_pem": "hunter2", "security_protocol": "SSL"},
        {"ssl_password": "hunter2", "ssl_certfile": "absent.pem", "security_protocol": "SSL"},
        {"sasl_plain_password": ["hunter2"], "sasl_mechanism": "PLAIN", "security_protocol": "x"},
        {
            "sasl_oauthbearer_config": "hunter2",
            "sasl_mechanism": "OAUTHBEARER",
            "security_protocol": "SASL_PLAINTEXT",
            "enable_sasl_oauthbearer_unsecure_jwt": True,
        },
    ],
)
def test_a_mistake_in_a_login_does_not_show_its_secret(topics, options, caplog, capfd):
    with pytest.raises(FilterdError) as refusal:
        Connection(topics.settings(kafka=options, connect_timeout=0.5))
    assert "hunter2" not in f"{refusal.value} {caplog.text} {capfd.readouterr()}"


def test_a_login_in_the_address_is_refused_and_not_shown():
    with pytest.raises(FilterdError, match="HOST:PORT") as refusal:
        Connection(Settings(brokers="me:hunter2@127.0.0.1"))
    assert "hunter2" not in str(refusal.value)
