"""Compiles into NUMBA_CACHE_DIR every kernel that serving can need."""

from pathlib import Path
from tempfile import TemporaryDirectory

from filterd.policy.message import Message
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.text.reader import new_page, read_words

with TemporaryDirectory() as folder:
    settings = Settings(
        rules=str(Path(__file__).with_name("every-condition.toml")),
        feedback_file=f"{folder}/feedback.jsonl",
        sender_limit=1,
    )
    with Service(settings) as service:
        service.warm_up()
        service.policy.decide_now([Message("casino 你好", sender="10086")])
        # For the console.
        read_words(service.policy.model.scorer.reader, "hello", new_page())
