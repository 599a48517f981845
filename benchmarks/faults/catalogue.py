"""The faults. Each does its harm while traffic flows, and then undoes it."""

import signal
import time

from benchmarks.faults.stage import SESSION_SECONDS


def kill(stage):
    """kill -9 at random moments"""
    for _ in range(3):
        time.sleep(stage.random.uniform(0.5, 2))
        stage.kill_daemon()
        stage.start_daemon()
        stage.await_group()


def freeze(stage):
    """A daemon frozen past its time-outs"""
    time.sleep(stage.random.uniform(1, 2))
    frozen = stage.random.choice(stage.daemons)
    frozen.send_signal(signal.SIGSTOP)
    time.sleep(2 * SESSION_SECONDS + 1)
    frozen.send_signal(signal.SIGCONT)
    time.sleep(2)


def join_and_leave(stage):
    """Daemons joining and leaving"""
    for _ in range(2):
        for change in (stage.start_daemon, stage.stop_daemon):
            time.sleep(stage.random.uniform(0.5, 1.5))
            change()
            stage.await_group()


def brokers(stage):
    """Every broker killed and restarted"""
    _kill_for_a_while(stage.cluster.nodes, 2)


def leader(stage):
    """A leader lost"""
    topic = stage.topics.output
    admin = stage.topics.admin()
    number = admin.list_topics(topic, timeout=30).topics[topic].partitions[0].leader
    _kill_for_a_while([stage.cluster.nodes[number]], 10)


def refusal(stage):
    """The output refuses writes, and a daemon is killed meanwhile"""
    time.sleep(1)
    with stage.topics.refusing_writes(stage.topics.output):
        time.sleep(4)
        stage.kill_daemon()
        stage.start_daemon()
        time.sleep(2)


def partitions(stage):
    """Added partitions"""
    time.sleep(1)
    stage.topics.add_partitions(2)


def _kill_for_a_while(nodes, seconds):
    time.sleep(2)
    for node in nodes:
        node.kill()
    time.sleep(seconds)
    for node in nodes:
        node.start()
    for node in nodes:
        node.wait_until_listening()


# The clean ones come first, so that no other fault's repeats can be laid to them.
CLEAN = (join_and_leave, partitions)
FAULTS = {fault.__name__: fault for fault in (*CLEAN, kill, freeze, refusal, leader, brokers)}
