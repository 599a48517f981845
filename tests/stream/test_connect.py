"""Mistakes at the start get a plain message, with each client."""

import socket

import pytest

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.connect import connect
from tests.broker.apache import PASSWORD, USER
from tests.broker.topics import Broker, Topics, eventually


@pytest.mark.parametrize("role", ["input", "output", "dead-letter"])
def test_a_missing_topic_is_named_and_not_created(topics, role):
    settings = topics.settings(**{f"{role.replace('-', '_')}_topic": "absent"})
    for _ in range(2):
        with pytest.raises(FilterdError, match=f"has no {role} topic absent,"):
            connect(settings)


def test_an_unreachable_broker_is_named(client_name):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(FilterdError, match=f"Cannot reach Kafka at {address}"):
            connect(Settings(brokers=address, client=client_name, connect_timeout=1))


@pytest.mark.parametrize("table", ["kafka", "consumer", "producer"])
def test_an_unknown_client_option_is_named_without_its_value(topics, table):
    options = topics.table().get(table, {}) | {"sasl_pasword": "hunter2"}
    with pytest.raises(FilterdError, match=r"sasl.pasword") as refusal:
        connect(topics.settings(**{table: options}))
    assert "hunter2" not in str(refusal.value)


def test_options_from_variables_reach_the_client(topics, start):
    topics.send({"id": "old", "text": "hi"})
    options = {"auto_offset_reset": "latest", "fetch_min_bytes": "1", "check_crcs": "false"}
    running = start(topics.settings(consumer=options)).ready()
    # "Latest" is fixed a moment after the group is joined, so one message could be too early.
    eventually(lambda: topics.send({"id": "new", "text": "hi"}) or topics.decisions())
    running.stop()
    assert {decision["id"] for decision in topics.decisions()} == {"new"}


def login(client_name, cluster, password):
    if client_name == "kafka-python":
        names = ["ssl_cafile", "sasl_plain_username", "sasl_plain_password"]
    else:
        names = ["ssl_ca_location", "sasl_username", "sasl_password"]
    options = dict(zip(names, [str(cluster.certificate), USER, password], strict=True))
    return {
        "brokers": cluster.secure_address,
        "kafka": {"security_protocol": "SASL_SSL", "sasl_mechanism": "SCRAM-SHA-256", **options},
    }


def test_tls_and_sasl(apache_kafka, client_name, start):
    topics = Topics(Broker(apache_kafka.address), client_name)
    topics.send({"id": 1, "text": "hi"})
    start(topics.settings(**login(client_name, apache_kafka, PASSWORD))).ready()
    assert [decision["id"] for decision in topics.decisions(1)] == [1]


def test_a_wrong_password_is_refused_and_not_shown(apache_kafka, client_name, caplog):
    options = login(client_name, apache_kafka, "hunter2")
    # kafka-python keeps the broker's reason to itself.
    said = "Cannot reach Kafka" if client_name == "kafka-python" else "invalid credentials"
    with pytest.raises(FilterdError, match=said) as refusal:
        connect(Settings(client=client_name, connect_timeout=3, **options))
    assert "hunter2" not in f"{refusal.value} {caplog.text}"
