"""The regular endings of English words."""

from collections.abc import Iterator

# The ending, what the lemma has in its place, and the parts of speech that take it.
_ENDINGS = [
    ("s", "", "nv"),
    ("ies", "y", "nv"),
    ("es", "", "nv"),
    ("men", "man", "n"),
    ("ied", "y", "v"),
    ("ed", "e", "v"),
    ("ed", "", "v"),
    ("ing", "e", "v"),
    ("ing", "", "v"),
    ("er", "e", "a"),
    ("er", "", "a"),
    ("est", "e", "a"),
    ("est", "", "a"),
]


def lemmas(word: str) -> Iterator[tuple[str, str]]:
    """What the word may be a form of, likeliest first, and as which parts of speech."""
    if word.endswith("ss"):
        return
    for ending, replacement, parts in _ENDINGS:
        if word.endswith(ending) and len(lemma := word.removesuffix(ending) + replacement) > 2:
            yield lemma, parts
