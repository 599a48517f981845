"""The best broker that this machine can run. TEST_BROKER=docker|java|embedded forces one."""

import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from filterd.stream.embedded import EmbeddedBroker
from tests.broker.apache import ApacheKafka, Unavailable
from tests.broker.topics import Broker, Topics
from tests.conftest import missing


def _docker(stack, request):
    sockets = [Path("/var/run/docker.sock"), Path.home() / ".docker/run/docker.sock"]
    if not (os.environ.get("DOCKER_HOST") or any(path.exists() for path in sockets)):
        raise Unavailable("no Docker engine is running")
    from docker.errors import DockerException
    from testcontainers.community.kafka import KafkaContainer

    try:
        container = stack.enter_context(KafkaContainer().with_kraft())
    except DockerException as error:
        raise Unavailable(f"Docker failed: {error}") from error
    return Broker(container.get_bootstrap_server())


def _java(stack, request):
    cluster = request.getfixturevalue("java_cluster")
    if isinstance(cluster, Unavailable):
        raise cluster
    return Broker(cluster.address)


@pytest.fixture(scope="session")
def java_cluster(tmp_path_factory):
    """One node of Apache Kafka, or the reason why there is none."""
    folder = tmp_path_factory.mktemp("kafka")
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        try:
            cluster = stack.enter_context(closing(ApacheKafka(folder)))
            cluster.start()
        except Unavailable as reason:
            cluster = reason
        yield cluster


@pytest.fixture(scope="session")
def broker(request):
    forced = os.environ.get("TEST_BROKER")
    reasons = []
    with ExitStack() as stack:
        for name, start in {"docker": _docker, "java": _java}.items():
            try:
                if forced not in (None, "", name):
                    raise Unavailable(f"TEST_BROKER is not {name}")
                found = start(stack, request)
                break
            except Unavailable as reason:
                reasons.append(str(reason))
        else:
            embedded = stack.enter_context(closing(EmbeddedBroker()))
            found = Broker(embedded.address, embedded, "; ".join(reasons))
        yield found


@pytest.fixture
def real_broker(broker):
    """For what the embedded broker cannot show."""
    if broker.embedded:
        missing(f"needs Apache Kafka: {broker.why_embedded}")
    return broker


@pytest.fixture
def apache_kafka(java_cluster):
    """For tests that log in over TLS, or kill a node. A test that kills one starts it again."""
    if isinstance(java_cluster, Unavailable):
        missing(f"needs Apache Kafka through Java: {java_cluster}")
    return java_cluster


@pytest.fixture(params=["confluent-kafka", "kafka-python"])
def client_name(request):
    return request.param


@pytest.fixture
def topics(broker, client_name):
    """Fresh topics and a fresh group, once for each client."""
    return Topics(broker, client_name)
