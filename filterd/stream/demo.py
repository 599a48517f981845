"""The real daemon on the embedded broker, with a small gateway to talk to it."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import count

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from filterd.errors import FilterdError
from filterd.policy.decision import Decision
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.daemon import Daemon
from filterd.stream.embedded import EmbeddedBroker

SAMPLES = (
    "妈，我周五晚上的高铁，大概九点到家，不用等我吃饭",
    "【青禾银行】您的验证码是 482913，5分钟内有效，请勿告诉他人。",
    "您的快递已放在小区东门驿站，取件码 6-2-3017，请及时领取。",
    "无抵押贷款，凭身份证最高可借50万，当天放款，黑户也能办，详询王经理 13800000000",
    "本公司长期代开各类正规发票，点数优惠，验证后付款，联系李会计 13900000000",
    "澳门线上娱乐城，注册即送888元彩金，百家乐真人在线，提款秒到 www.casino.example",
    "Running ten minutes late, order me a coffee if you get there first",
    "Your verification code is 731904. It expires in 10 minutes.",
    "WINNER! You have been selected for a £1000 cash prize. Call 09098790123 now to claim",
    "URGENT: your mobile number has won a free holiday! Txt CLAIM to 80000, 150p/msg, 18+",
)

# The embedded broker answers an empty fetch only when the whole wait is over.
_SHORT_WAIT = {"fetch.wait.max.ms": 5}
_PATIENCE_SECONDS = 60


class Gateway:
    def __init__(self, settings: Settings, daemon: Future[None]) -> None:
        self._topic = settings.input_topic
        self._daemon = daemon
        self._ids = count()
        connection = {"bootstrap.servers": settings.brokers, "log_level": 0}
        self._producer = Producer(connection)
        self._consumer = Consumer(
            {**connection, **_SHORT_WAIT, "group.id": "gateway", "enable.auto.commit": False}
        )
        output = settings.output_topic
        partitions = self._consumer.list_topics(output, timeout=10).topics[output].partitions
        self._consumer.assign([TopicPartition(output, n, OFFSET_BEGINNING) for n in partitions])

    def ask(self, texts: Sequence[str]) -> list[Decision]:
        """Send the texts through Kafka, and wait for their decisions."""
        ids = [next(self._ids) for _ in texts]
        for number, text in zip(ids, texts, strict=True):
            message = msgspec.json.encode({"id": number, "text": text})
            self._producer.produce(self._topic, message, b"%d" % number)
        self._producer.flush(_PATIENCE_SECONDS)
        decode = msgspec.json.Decoder(Decision).decode
        decisions: dict[object, Decision] = {}
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while len(decisions) < len(ids):
            if self._daemon.done():
                self._daemon.result()
            if time.monotonic() > deadline:
                raise FilterdError(f"Only {len(decisions)} of {len(ids)} decisions came back.")
            for record in self._consumer.consume(10_000, 0.01):
                if not record.error():
                    decision = decode(record.value() or b"")
                    decisions[decision.id] = decision
        return [decisions[number] for number in ids]

    def close(self) -> None:
        self._consumer.close()
        self._producer.close()


@contextmanager
def running_demo() -> Iterator[Gateway]:
    with ExitStack() as stack:
        broker = stack.enter_context(closing(EmbeddedBroker()))
        settings = Settings(brokers=broker.address, consumer=_SHORT_WAIT)
        for topic in settings.topics:
            broker.create_topic(topic)
        service = stack.enter_context(Service(settings))
        # Here, and not by the daemon, which would take longer so as to spare memory.
        service.warm_up()
        daemon = Daemon(settings, service)
        running = stack.enter_context(ThreadPoolExecutor(1)).submit(daemon.run)
        stack.callback(daemon.stop)
        while daemon.health.why_unready() and not running.done():
            time.sleep(0.05)
        yield stack.enter_context(closing(Gateway(settings, running)))
    running.result()
