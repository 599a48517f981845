"""An hour of real ham, with campaigns and bulk sendings mixed in, through the policy."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from statistics import mean
from typing import NamedTuple

from benchmarks.campaigns.mutation import has_wording, mutated, with_other_numbers
from benchmarks.corpora import load
from benchmarks.tables import print_row, start_table
from filterd.model.model import Model
from filterd.policy.arbiter import REVIEW_FROM
from filterd.policy.decision import Decision
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings
from filterd.stream.client import Record

CORPORA = {
    "Chinese": ("zh-inbox", "zh-contest", "zh-qq-groups", "zh-spam-kinds"),
    "English": ("uci-sms", "en-phishing", "youtube-comments", "ph-inbox"),
}
CAMPAIGNS = 50  # in each language
SIZE = 200
GRACE = 20
TARGET = 0.9
BATCH = 500
# Once the link or the number is changed, the copies of such a text have nothing in common.
_BARE = "little but a link or a number"
_DRAWS = 10 * SIZE
_HOUR, _BURST = 3_600_000, 600_000
_GREETING = re.compile(r"新年快乐|春节快乐|happy new year", re.IGNORECASE)

Sendings = dict[str, list[list[str]]]


class Sent(NamedTuple):
    record: Record
    message: Message
    source: str
    sending: int


def texts_of(corpus: str, split: str, *, ham: bool) -> list[str]:
    rows = load(corpus, split)
    pairs = zip(rows.texts, rows.labels, strict=True)
    return list(dict.fromkeys(text for text, label in pairs if (label == "ham") == ham))


def only_flagged(model: Model, texts: Sequence[str]) -> list[str]:
    pairs = zip(texts, model.score(texts), strict=True)
    return [text for text, score in pairs if REVIEW_FROM <= score < model.block_from]


def campaigns(model: Model, split: str, chance: Random) -> tuple[Sendings, Sendings]:
    """Of the copies that the model flags and does not block; and of copies as they come."""
    flagged: Sendings = defaultdict(list)
    unsorted: Sendings = defaultdict(list)
    for language, corpora in CORPORA.items():
        spam = [text for corpus in corpora for text in texts_of(corpus, split, ham=False)]
        originals = only_flagged(model, spam)
        chance.shuffle(originals)
        for original in originals:
            copies = [mutated(original, chance) for _ in range(_DRAWS)]
            kind = language if has_wording(original) else _BARE
            if len(unsorted[kind]) < CAMPAIGNS:
                unsorted[kind].append(copies[:SIZE])
            if len(kept := only_flagged(model, copies)) >= SIZE:
                flagged[kind].append(kept[:SIZE])
            if len(flagged[language]) == CAMPAIGNS:
                break
    return flagged, unsorted


def legitimate(split: str, chance: Random) -> Sendings:
    def in_bulk(texts: list[str]) -> list[list[str]]:
        return [[with_other_numbers(text, chance) for _ in range(SIZE)] for text in texts]

    ham = [
        text
        for corpus in (*CORPORA["Chinese"], *CORPORA["English"], "zh-personal", "en-personal")
        for text in texts_of(corpus, split, ham=True)
    ]
    return {
        "real ham, each sent once": [[text] for text in ham],
        # This corpus has only a test part.
        "Chinese service messages in bulk": in_bulk(
            texts_of("zh-service", split, ham=True) if split == "test" else []
        ),
        "English codes and notices in bulk": in_bulk(
            texts_of("en-codes", split, ham=True) + texts_of("ph-inbox", split, ham=True)
        ),
        "New Year greetings in bulk": in_bulk(list(filter(_GREETING.search, ham))),
    }


def mixed(sendings: Sendings, chance: Random) -> list[Sent]:
    """Each sending takes ten minutes of the hour, and each message has a sender of its own."""
    sent, senders = [], count(8613800000000)
    for source, batches in sendings.items():
        for sending, texts in enumerate(batches):
            start = chance.randrange(_HOUR - _BURST)
            for text in texts:
                record = Record(0, 0, start + chance.randrange(_BURST), None, None, None)
                sent.append(Sent(record, Message(text, None, f"+{next(senders)}"), source, sending))
    return sorted(sent, key=lambda each: each.record.timestamp)


def decided(model: Model, sent: list[Sent]) -> Iterator[Decision]:
    policy = Policy(model, Settings(block_campaigns=True))
    for start in range(0, len(sent), BATCH):
        records, messages, *_ = zip(*sent[start : start + BATCH], strict=True)
        yield from policy.decide(messages, records, 0)[1]


def outcomes(model: Model, sendings: Sendings, chance: Random) -> dict[str, list[list[Decision]]]:
    """The decisions of each sending, in the order of time."""
    sent = mixed(sendings, chance)
    found = {source: [[] for _ in batches] for source, batches in sendings.items()}
    for each, decision in zip(sent, decided(model, sent), strict=True):
        found[each.source][each.sending].append(decision)
    return found


def blocked_share(decisions: list[Decision]) -> float:
    return mean(decision.action == "block" for decision in decisions[GRACE:])


def report(model: Model, split: str) -> None:
    chance = Random(7)
    flagged, unsorted = campaigns(model, split, chance)
    ham = legitimate(split, chance)
    replays = {
        "those that the model flags": outcomes(model, flagged | ham, chance),
        "all, flagged or not": outcomes(model, unsorted | ham, chance),
    }
    start_table(
        "Campaigns",
        f"The share of each campaign that is blocked after its first {GRACE} messages. A copy that "
        "the model does not flag is never blocked as a campaign.",
        *("Spam", "Copies", "Campaigns", "By the model", "With campaigns", "Lowest"),
        f"At {TARGET:.0%} or more",
    )
    for copies, found in replays.items():
        for kind in filter(found.get, (*CORPORA, _BARE)):
            shares = list(map(blocked_share, found[kind]))
            late = [each for decisions in found[kind] for each in decisions[GRACE:]]
            alone = mean(each.action == "block" and each.reason == "model" for each in late)
            figures = (f"{share:.1%}" for share in (alone, mean(shares), min(shares)))
            reached = sum(share >= TARGET for share in shares)
            print_row(kind, copies, len(shares), *figures, reached)
    start_table(
        "Ham in the first replay",
        f"A text in bulk comes from {SIZE} senders in ten minutes, each time with other digits.",
        *("Ham", "Texts", "Messages", "Blocked by the model", "More blocked as campaigns"),
    )
    for source in ham:
        sendings = replays["those that the model flags"][source]
        reasons = [each.reason for sent in sendings for each in sent if each.action == "block"]
        counts = (
            len(sendings),
            sum(map(len, sendings)),
            *map(reasons.count, ("model", "campaign")),
        )
        print_row(source, *(f"{number:,}" for number in counts))
