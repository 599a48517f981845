"""WordNet's database files. A synset stands in for a sense's first and only sememe."""

import re
from collections import defaultdict

from filterd.errors import FilterdError
from filterd.training.lexicon.bundle import Bundle
from filterd.training.lexicon.inflection import lemmas
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.lexicon.senses import ancestors, defined, tabulate

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_HYPERNYM_POINTERS = ("@", "@i")


def read_wordnet(bundle: Bundle) -> Lexicon:
    if bundle.chosen and not bundle.chosen.startswith(("data.", "index.")):
        raise FilterdError("expected a whole archive, or the folder with data.noun")
    synsets: dict[tuple[str, str], list[str]] = defaultdict(list)  # by word and part of speech
    parents: dict[str, list[str]] = {}
    irregular: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for part, name in _PARTS.items():
        for number, line in enumerate(bundle.lines(f"data.{name}"), 1):
            if line.strip() and not line.startswith(" "):  # the licence is indented
                try:
                    synset, words, parents[synset] = _parse(line, part)
                except (ValueError, IndexError):
                    raise FilterdError(f"data.{name}, line {number}: not a synset") from None
                for word in words:
                    synsets[word, part].append(synset)
        for line in bundle.lines(f"{name}.exc") if f"{name}.exc" in bundle.names else []:
            for lemma in line.split()[1:]:
                irregular[line.split()[0]].append((lemma, part))
    if lost := {parent for above in parents.values() for parent in above} - parents.keys():
        raise FilterdError(f"the data files are incomplete: synset {min(lost)} is missing")
    senses = {synset: defined(synset) for synset in parents}
    entries = [
        (word, senses[synset])
        for word in sorted({word for word, _ in synsets} | irregular.keys())
        if "_" not in word
        # "won" is a currency, and also a form of "win".
        for synset in dict.fromkeys(
            synset
            for lemma, parts in [(word, "nvar"), *(irregular.get(word) or lemmas(word))]
            for part in parts
            for synset in synsets.get((lemma, part), ())
        )
    ]
    above = ancestors(parents, {synset: synset for synset in parents})
    return Lexicon("wordnet", "database files", *tabulate(entries, above))


def _parse(line: str, part: str) -> tuple[str, list[str], list[str]]:
    """A synset, its words and its hypernyms, from a line as wndb(5) describes it."""
    fields = line.partition("|")[0].split()
    end = 4 + 2 * int(fields[3], 16)
    # An adjective may carry its position, as in "galore(ip)".
    words = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[4:end:2]]
    pointers = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    hypernyms = [fields[i + 2] + fields[i + 1] for i in pointers if fields[i] in _HYPERNYM_POINTERS]
    return part + fields[0], words, hypernyms
