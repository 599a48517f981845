"""Starting each contender as a process, on an output topic and in a group of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager

from tests.broker.apache import CACHE
from tests.broker.process import Process
from tests.broker.topics import Broker, Topics

FILTERD = "filterd"
# Each peer's name in `loops`, and how it is shown.
PEERS = {
    "tuned": "confluent-kafka, fastText",
    "quix": "Quix Streams, fastText",
    "plain": "kafka-python, jieba, scikit-learn",
}
_QUIX_VERSION = "3.28.1"


def _quix_folder():
    """It needs an older confluent-kafka than filterd does, so it is installed apart."""
    folder = CACHE / f"quixstreams-{_QUIX_VERSION}"
    if not folder.exists():
        install = ["install", "-q", "--target", folder, f"quixstreams=={_QUIX_VERSION}"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True, stdout=sys.stderr)
    return folder


@contextmanager
def running(name, cluster, corpus, source, **settings):
    """Yields the process and its topics. filterd has its default settings, but for these."""
    topics = Topics(Broker(cluster.address), "confluent-kafka")
    topics.input = source
    if name == FILTERD:
        process = Process(cluster.folder / topics.group, topics.table(consumer={}, **settings))
    else:
        arguments = [name, corpus, cluster.address, source, topics.output, topics.group]
        variables = {"PYTHONPATH": str(_quix_folder())} if name == "quix" else {}
        command = [sys.executable, "-m", "benchmarks.kafka.loops", *arguments]
        process = subprocess.Popen(command, env=os.environ | variables)
    try:
        yield process, topics
    finally:
        process.kill()
        process.wait()
