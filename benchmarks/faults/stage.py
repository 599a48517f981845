"""A cluster, daemons that forward, and numbered traffic."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from confluent_kafka import KafkaException

from filterd.stream.demo import SAMPLES
from tests.broker.apache import PASSWORD, ApacheKafka
from tests.broker.process import Process
from tests.broker.topics import Broker, Topics, eventually

CLIENTS = ("confluent-kafka", "kafka-python")
COMMIT_EARLY = "benchmarks.faults.commit_early"
DAEMONS = 3
SESSION_SECONDS = 6
_BURST, _BURST_SECONDS = 500, 0.15
_KEYS_A_PARTITION = 50
_TEXTS = [json.dumps(text, ensure_ascii=False).encode() for text in SAMPLES]


@contextmanager
def running_cluster(nodes):
    with TemporaryDirectory() as folder, closing(ApacheKafka(Path(folder), nodes)) as cluster:
        cluster.start()
        yield cluster


def message(number):
    return b'{"id":%d,"text":%b}' % (number, _TEXTS[number % len(_TEXTS)])


def _first_of_two_parts(number):
    """The second never comes, so the policy holds this one back for as long as it may."""
    place = {"sar_msg_ref_num": number % 65536, "sar_total_segments": 2, "sar_segment_seqnum": 1}
    return json.dumps({"id": number, "text": "see you at", "sender": number, **place}).encode()


class Stage:
    def __init__(self, cluster, folder, client, exactly_once, module="filterd"):
        self.cluster = cluster
        self.topics = Topics(Broker(cluster.address), client)
        self.random = random.Random(0)
        self.daemons = []
        self.sent = 0
        self._folder = Path(folder)
        self._module = module
        self._started = 0
        self._producer = self.topics.producer(**{"topic.metadata.refresh.interval.ms": 1000})
        # So that added partitions are noticed in seconds, not minutes.
        refresh = "topic_metadata_refresh_interval_ms"
        if client == "kafka-python":
            refresh = "metadata_max_age_ms"
        timings = {"session_timeout_ms": SESSION_SECONDS * 1000, "heartbeat_interval_ms": 500}
        self._settings = self.topics.table(
            exactly_once=exactly_once,
            consumer=timings | {refresh: 3000},
            **self.topics.forwarding(),
            **cluster.login(client),
        )

    def start_daemon(self):
        self._started += 1
        stem = self._folder / f"{self.topics.group}-{self._started}"
        self.daemons.append(Process(stem, self._settings, module=self._module))

    def kill_daemon(self):
        daemon = self.daemons.pop(self.random.randrange(len(self.daemons)))
        daemon.kill()
        daemon.wait()

    def stop_daemon(self):
        daemon = self.daemons.pop(0)
        daemon.terminate()
        assert daemon.wait(60) == 0, daemon.log

    def await_group(self):
        """Until the daemons, and only they, share the partitions."""

        def settled():
            # From the logs, since librdkafka's admin client can abort when it asks about a group.
            shares = []
            for daemon in self.daemons:
                assert daemon.poll() is None, f"A daemon ended by itself:\n{daemon.log}"
                shares.append(re.findall(r"Reading \S+, partitions (\[.*\])", daemon.log)[-1:])
            owned = sorted(number for share in chain(*shares) for number in json.loads(share))
            return all(shares) and owned == list(range(self.topics.partitions))

        eventually(settled, 180, pause=0.2)

    def await_commits(self):
        """The group must catch up by itself, before the next fault can shake it loose."""

        def caught_up():
            with suppress(KafkaException):
                return self.topics.committed() == self.sent

        eventually(caught_up, 120, pause=0.25)

    @contextmanager
    def traffic(self, at_least):
        """Send for as long as the block runs, and then whatever is still short of the number."""
        goal, enough = self.sent + at_least, Event()

        def feed():
            while not enough.wait(_BURST_SECONDS) or self.sent < goal:
                # A trickle after that, or a slow machine would never catch up.
                self._send_burst(_BURST if self.sent < goal else _BURST // 5)

        with ThreadPoolExecutor(1) as pool:
            feeding = pool.submit(feed)
            try:
                yield
            finally:
                enough.set()
        feeding.result()
        assert self._producer.flush(120) == 0

    def close(self):
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()
        for log in self._folder.glob(f"{self.topics.group}-*.log"):
            said = log.read_text(encoding="utf-8")
            assert not any(private in said for private in (PASSWORD, *SAMPLES)), log

    def _send_burst(self, size):
        partitions = self.topics.partitions
        for number in range(self.sent, self.sent + size):
            partition = number % partitions
            key = f"{partition}-{number // partitions % _KEYS_A_PARTITION}"
            value = _first_of_two_parts(number) if number % 499 == 0 else message(number)
            while True:
                try:
                    self._producer.produce(self.topics.input, value, key, partition)
                    break
                except (BufferError, KafkaException):  # full, or the partition is news to it
                    self._producer.poll(0.1)
        self.sent += size
