"""The short form of `python -m benchmarks.faults`, on one broker."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.faults.audit import run_faults
from benchmarks.faults.catalogue import refusal
from benchmarks.faults.stage import COMMIT_EARLY, Stage


def test_nothing_is_lost_to_a_refusal_and_a_kill_unless_it_commits_early(apache_kafka, tmp_path):
    stages = [
        Stage(apache_kafka, tmp_path, "confluent-kafka", exactly_once=False),
        Stage(apache_kafka, tmp_path, "confluent-kafka", exactly_once=True),
        Stage(apache_kafka, tmp_path, "kafka-python", exactly_once=True),
        Stage(apache_kafka, tmp_path, "confluent-kafka", exactly_once=False, module=COMMIT_EARLY),
    ]
    # Side by side, because each spends most of its time waiting for time-outs.
    with ThreadPoolExecutor(len(stages)) as pool:
        runs = pool.map(lambda stage: run_faults(stage, [refusal], 20_000)[0], stages)
        at_least_once, *exactly_once, control = runs
    assert at_least_once.keeps_the_promise(exactly_once=False), at_least_once
    for outcome in exactly_once:
        assert outcome.decisions == outcome.forwarded == (0, 0, 0)
    assert control.decisions.missing > 0
    assert not control.keeps_the_promise(exactly_once=False)
