"""jieba's dictionary, compiled for the segmenter."""

import math
import re
from functools import cache

import numpy as np

from filterd.text.perfect import build_table, code_points, prefix_keys
from filterd.text.words import RANK, Dictionary, follower_bit
from filterd.training.tables.sources import package_file

_CHINESE = re.compile("[\u4e00-\u9fd5]+")


@cache
def word_counts() -> tuple[dict[str, int], int]:
    """Each Chinese word's count, and the total that jieba divides by."""
    fields = package_file("jieba", "dict.txt").read_text(encoding="utf-8").split()
    words, counts = fields[0::3], list(map(int, fields[1::3]))
    return {w: c for w, c in zip(words, counts, strict=True) if _CHINESE.fullmatch(w)}, sum(counts)


@cache
def build_dictionary(chinese: bool) -> Dictionary:
    """A model that has seen no Chinese does without the words, which are most of a file's size."""
    counts, total = word_counts() if chinese else ({}, 1)
    distinct, ranks = np.unique([0, 1, *counts.values()], return_inverse=True)
    log_shares = np.full(RANK + 1, -np.inf)
    log_shares[1 : distinct.size] = [math.log(count) - math.log(total) for count in distinct[1:]]

    codes, ends = code_points(list(counts))
    values = follower_bit.py_func(np.roll(codes, -1).astype(np.int64))  # type: ignore[attr-defined]
    values[ends - 1] = ranks[2:]
    first = np.zeros(codes.size, bool)
    first[np.append(0, ends)[:-1]] = True
    firsts = np.zeros(codes.max(initial=0) + 2, np.int64)
    np.bitwise_or.at(firsts, codes[first], values[first])
    keys, prefixes = np.unique(prefix_keys(codes, ends)[~first], return_inverse=True)
    merged = np.zeros(keys.size, np.int64)
    np.bitwise_or.at(merged, prefixes, values[~first])
    return Dictionary(firsts.astype(np.uint32), build_table(keys, merged), log_shares)
