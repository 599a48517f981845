"""CN101794303's steps 5 and 6, on patterns that are given and not mined."""

import numpy as np
import pytest

from filterd.progress import unreported
from filterd.training.corpus import expand_corpus, read_corpus
from filterd.training.patterns.patterns import NO_WORD, Patterns, compile_expansion
from filterd.training.train import reader_for

WORDS = ["a", "b", "c", "left", "right", "third"]
SELECTED = np.arange(3)


def expanded(text, *rules, ceiling=1e9):
    sides = [[WORDS.index(word) for word in rule.replace("→", "").split()] for rule in rules]
    lefts = np.array([(side[:-1] + [NO_WORD] * 2)[:3] for side in sides])
    rights, ones = np.array([side[-1] for side in sides]), np.ones(len(rules))
    patterns = Patterns(lefts, rights, 0 * rights, ones, ones[:, None])
    expansion, words = compile_expansion(WORDS, SELECTED, patterns, 1.2, ceiling)
    corpus = read_corpus(reader_for([text]), [text], unreported)
    [values] = expand_corpus(expansion, corpus).toarray()
    return pytest.approx({words[term - 1]: values[term] for term in values.nonzero()[0]})


def test_the_patent_s_example():
    assert expanded("a left b a", "left → a", "left → b") == {"a": 2.9, "b": 1.7}


@pytest.mark.parametrize(
    ("text", "rules", "values"),
    [
        ("left", ["left right → a"], {}),
        ("left unknown right", ["left right → a"], {"a": 2}),
        ("right left", ["left right → a", "left → b"], {"a": 1.5, "b": 0.5}),
        ("left right", ["left right third → a"], {}),
        ("third left right", ["left right third → a"], {"a": 3}),
        # A selected word completes a left side, but is never replaced.
        ("left b", ["left b → a"], {"a": 1, "b": 1.2}),
        ("b", ["b → a"], {"b": 1.2}),
        ("left left", ["left → a"], {"a": 2}),
        # Two patterns with one right side give one replacing word.
        ("left b", ["left → a", "left b → a", "left → c"], {"a": 0.5, "b": 1.2, "c": 0.5}),
    ],
)
def test_a_word_is_replaced_where_a_whole_left_side_is_present(text, rules, values):
    assert expanded(text, *rules) == values


def test_binary_values_stop_at_one():
    assert expanded("a a left", "left → a", "left → b", ceiling=1) == {"a": 1, "b": 0.5}
