"""Sends the demo's sample messages, and a few unreadable records, until it is stopped."""

import json
import random
import time
import uuid

from confluent_kafka import Producer

from filterd.settings import load_settings
from filterd.stream.demo import SAMPLES

A_SECOND = 100
# Enough to show on the dashboard, and too few for the alert.
UNREADABLE_SHARE = 0.002

settings = load_settings()
producer = Producer({"bootstrap.servers": settings.brokers})
while True:
    sender = f"+1555{random.randrange(10_000):07}"
    value = json.dumps({"id": str(uuid.uuid4()), "sender": sender, "text": random.choice(SAMPLES)})
    if random.random() < UNREADABLE_SHARE:
        value = value[:-1]
    producer.produce(settings.input_topic, value, key=sender)
    producer.poll(0)
    time.sleep(1 / A_SECOND)
