"""CPU for each message, while working off a backlog."""

import json
import signal
import time
from contextlib import ExitStack
from itertools import islice
from statistics import median

from benchmarks.kafka.contenders import FILTERD, running
from benchmarks.kafka.traffic import records
from tests.broker.process import cpu_seconds, megabytes
from tests.broker.topics import Broker, Topics, eventually

# A turn ends at whichever comes first. It spans a commit at any speed below 200,000 a second.
_TURN_SECONDS, _TURN_MESSAGES = 1.5, 200_000
_WARM_UP = 2000


class _Runner:
    """A contender that is frozen between its turns, so that it has the machine to itself."""

    def __init__(self, process, topics):
        self.process = process
        self._topics = topics
        self._admin = topics.admin()
        eventually(lambda: self._progress()[1] >= _WARM_UP, 180)
        process.send_signal(signal.SIGSTOP)

    def take_turn(self):
        """Microseconds of CPU a message, in all of the process's threads."""
        self.process.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        first_cpu, first = cpu, done = self._progress()
        while cpu - first_cpu < _TURN_SECONDS and done - first < _TURN_MESSAGES:
            time.sleep(0.1)
            cpu, done = self._progress()
        self.process.send_signal(signal.SIGSTOP)
        return 1e6 * (cpu - first_cpu) / (done - first)

    def check_its_work(self):
        decisions = [*islice(self._topics.scan(self._topics.output), _WARM_UP)]
        assert all(record.key() and record.headers()[0][0] == "trace-id" for record in decisions)
        assert {json.loads(record.value())["action"] for record in decisions} == {"block", "pass"}

    def _progress(self):
        assert self.process.poll() is None, f"{self.process.args} ended"
        done = self._topics.length(self._topics.output, self._admin)
        return cpu_seconds(self.process), done


def measure_cost(cluster, corpus, peers, rounds):
    """Each contender's median cost, and filterd's peak resident megabytes."""
    backlog = Topics(Broker(cluster.address), "confluent-kafka")
    backlog.fill(islice(records(corpus), int(_TURN_MESSAGES * 1.5 * (rounds + 0.5))))
    with ExitStack() as stack:
        runners = {
            name: _Runner(*stack.enter_context(running(name, cluster, corpus, backlog.input)))
            for name in (FILTERD, *peers)
        }
        turns = [[runner.take_turn() for runner in runners.values()] for _ in range(rounds)]
        for runner in runners.values():
            runner.check_its_work()
        costs = dict(zip(runners, map(median, zip(*turns, strict=True)), strict=True))
        return costs, megabytes(runners[FILTERD].process, "VmHWM")
