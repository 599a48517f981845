"""Hard input for the kernels. test_bounds.py runs this with numba checking every index."""

import hashlib
import json
import random
import sys
import zlib
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np

from filterd.errors import FilterdError
from filterd.model.file import decode_model
from filterd.model.scorer import Verdicts, judge, new_desk
from filterd.text.chars import SEVERAL

LIMIT = 64 * 1024
TRICKY = [*"ab o015.,* \u200bаопж代贝贷一二三哈½ﷺ㍿⑳😀\0\ud800", "zhuang", "中华人民共和国", "hub"]
# Each fills some buffer fastest: characters, words, features, pieces, the lattice or the votes.
REPEATED = [
    *TRICKY,
    "a ",
    "1 ",
    "1.",
    "1a",
    "!?",
    "¼.",
    "⑴",
    "款a",
    "款,",
    "哈哈哈哈哈,",
    "q ",
    "a.b ",
]


def run_judge(scorer, data, lengths, desk):
    size = len(lengths)
    verdicts = Verdicts(np.empty(size), np.empty(size, np.int32), np.empty(size, np.bool_))
    judge(scorer, data, np.array(lengths, np.int64), 0.0, desk, verdicts)
    assert ((verdicts.scores >= 0) & (verdicts.scores <= 1)).all()


def tricky_texts(chance, count):
    return [
        "".join(chance.choices(chance.sample(TRICKY, 4), k=chance.choice([1, 2, 3, 9, 30, 300])))
        for _ in range(count)
    ]


def too_small_a_buffer(content):
    scorer = decode_model(content).scorer
    desk = new_desk(scorer)
    # A view, so that an unchecked write would still land in the buffer.
    desk = desk._replace(ballot=desk.ballot._replace(amounts=desk.ballot.amounts[:0]))
    try:
        run_judge(scorer, b"claim a prize", [13], desk)
    except IndexError:
        return "caught"
    return "missed"


def any_bytes(content):
    chance, scorer = random.Random(0), decode_model(content).scorer
    desk, batches = new_desk(scorer), 0
    for text in tricky_texts(chance, 3000):
        data = bytearray(text.encode(errors="surrogatepass"))
        for _ in range(chance.randrange(4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        for given in (data, data[:-1], chance.randbytes(chance.randrange(300))):
            lengths = chance.choices([-1, 0, 1, 2, 7, len(text), 1 << 40], k=3)
            run_judge(scorer, bytes(given), lengths, desk)
            batches += 1
    return batches


def longest_texts(content):
    model, chance = decode_model(content), random.Random(0)
    expansion = model.scorer.expansion
    busiest = model.card.words[np.diff(expansion.starts).argmax() - 1]
    table = model.scorer.reader.folding.chars
    widening = [chr(code) for code in range(0x80, 0x800) if table[code] & SEVERAL]
    units = [*REPEATED, *widening, f"{busiest} ", " ".join(model.card.words)]
    units += tricky_texts(chance, 20)
    texts = [unit * (LIMIT // len(unit.encode(errors="surrogatepass"))) for unit in units]
    scores, _, too_long = model.judge(texts, 0.0)
    assert not too_long.any()
    assert np.isfinite(scores).all()
    assert model.judge([text * 5 for text in texts], 0.0).too_long.all()
    return len(texts)


def mutated(value, chance):
    if not isinstance(value, list):
        return chance.choice(
            [
                0,
                1,
                -1,
                value + 1,
                value - 1,
                2**31,
                2**64 - 1,
                1e-320,
                1e300,
                np.nan,
                "",
                [[0], b""],
            ]
        )
    shape, data = value
    rows, way = max(shape[0], 1), chance.randrange(6)
    if way == 0:
        kept = chance.choice([0, 1, rows - 1])
        return [[kept, *shape[1:]], data[: len(data) // rows * kept]]
    if way == 1:
        return [chance.choice([shape[::-1], [*shape, 1], [-1], [2**62, 0]]), data]
    if way == 2:
        return [shape, bytes([chance.choice([0, 1, 0x7F, 0xFF])]) * len(data)]
    if way == 3:
        return [shape, np.roll(np.frombuffer(data, np.uint8), 8 * chance.randrange(99)).tobytes()]
    # Bits flipped in the first entries, which in the folding table are those of common text.
    flipped = bytearray(data)
    for _ in range(chance.choice([1, 5, 200]) if data else 0):
        flipped[chance.randrange(min(len(data), 512))] ^= 1 << chance.randrange(8)
    return [shape, bytes(flipped)]


def mutated_models(content):
    chance, fates = random.Random(0), Counter()
    body = msgspec.msgpack.decode(zlib.decompress(content[44:]))
    texts = [*tricky_texts(chance, 15), " ".join(body["card"]["words"]), "".join(TRICKY)]
    for name in list(body["values"]) * 12:
        values = body["values"] | {name: mutated(body["values"][name], chance)}
        packed = zlib.compress(msgspec.msgpack.encode(body | {"values": values}), 0)
        try:
            model = decode_model(content[:12] + hashlib.sha256(packed).digest() + packed)
        except FilterdError:
            fates["refused"] += 1
            continue
        scores, kinds, _ = model.judge(texts, 0.0)
        assert ((scores >= 0) & (scores <= 1) & (kinds < len(model.kinds))).all(), name
        model.explain(texts[-1])
        fates["scored"] += 1
    return fates


if __name__ == "__main__":
    bilingual, small = (Path(path).read_bytes() for path in sys.argv[1:])
    checks = [(too_small_a_buffer, small), (any_bytes, bilingual), (longest_texts, bilingual)]
    for check, content in [*checks, (mutated_models, small)]:
        print(json.dumps({check.__name__: check(content)}), flush=True)
