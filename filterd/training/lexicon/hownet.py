"""The three forms in which HowNet is found."""

import io
import pickle
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NoReturn

from filterd.errors import FilterdError
from filterd.training.lexicon.bundle import Bundle
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.lexicon.senses import (
    Ancestors,
    Sense,
    ancestors,
    defined,
    tabulate,
    unordered,
)

Entries = list[tuple[str, Sense]]

_TRIPLES = "sememe_triples_taxonomy.txt"
_KDML_TOKEN = re.compile(r'(\w+)=|([{"])([^{}:"]*)"?|(\})|(,)')


def read_hownet(bundle: Bundle) -> Lexicon:
    """Read the form that the user pointed at, or else the richest one there."""
    forms = {
        "hownet_dict_complete": ("OpenHowNet", _read_openhownet),
        "hownet.txt": ("sememe sets", _read_sememe_sets),
        "glossary.dat": ("2000 edition", _read_edition_2000),
    }
    for name, (edition, read) in forms.items():
        if name in bundle.names and bundle.chosen in ("", name):
            return Lexicon("hownet", edition, *tabulate(*read(bundle)))
    raise FilterdError("expected HowNet_dict_complete, hownet.txt or glossary.dat")


def _read_edition_2000(bundle: Bundle) -> tuple[Entries, Ancestors]:
    nodes = list(bundle.fields("whole.dat", 3))
    names = {number: sememe for number, sememe, _ in nodes}
    parents = {number: [parent] for number, _, parent in nodes if parent in names}
    entries = []
    for word, _, definition in bundle.fields("glossary.dat", 3, "\t"):
        # Braces mark a function word's definition.
        if sememes := [s for part in definition.split(",") if (s := part.strip("{} "))]:
            entries.append((word, defined(sememes[0], sememes[1:])))
    return entries, ancestors(parents, names)


def _read_sememe_sets(bundle: Bundle) -> tuple[Entries, Ancestors]:
    parents, names = _hierarchy(bundle)
    # This form names a sememe by its Chinese half alone.
    above = ancestors(parents, {node: name.rpartition("|")[2] for node, name in names.items()})
    lines = bundle.lines("hownet.txt")
    pairs = [(word, line.split()) for word, line in zip(lines[::2], lines[1::2], strict=False)]
    known = sum(sememe in above for _, sememes in pairs for sememe in sememes)
    if known * 2 < sum(len(sememes) for _, sememes in pairs):
        raise FilterdError("hownet.txt should have a line for a word, then a line of its sememes")
    return [(word, unordered(sememes, above)) for word, sememes in pairs if sememes], above


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it would run {module}.{name}")


def _read_openhownet(bundle: Bundle) -> tuple[Entries, Ancestors]:
    data = bundle.read("hownet_dict_complete")
    try:
        records = [
            (record["ch_word"].strip(), record["en_word"].strip(), record["Def"].split("RMK=")[0])
            for record in _PlainUnpickler(io.BytesIO(data)).load().values()
        ]
    except Exception as error:  # a bad pickle can raise anything
        raise FilterdError(f"HowNet_dict_complete is not OpenHowNet's data: {error}") from error
    senses = {kdml: list(_senses(kdml)) for kdml in {kdml for *_, kdml in records}}
    # A sense has a record for each of its translations, and should count once.
    entries = dict.fromkeys(
        (word.lower(), sense)
        for *words, kdml in records
        for word in words
        for sense in senses[kdml]
    )
    return list(entries), ancestors(*_hierarchy(bundle))


def _senses(kdml: str) -> Iterator[Sense]:
    """Flatten `{human|人:domain={medical|医},{doctor|医治:agent={~}}}`.

    A sememe in a role is a relation sememe (`domain=medical|医`). One that gives the word itself
    a role is a symbol sememe (`agent~doctor|医治`, where the 2000 edition has `*`).
    """
    for definition in kdml.split(";"):
        found: list[str] = []
        enclosing: list[tuple[str, int]] = []  # each open brace's role, and its place in `found`
        role = ""
        for name, opener, sememe, closer, _ in _KDML_TOKEN.findall(definition):
            sememe = sememe.strip().replace(" ", "_")
            if opener == "{":
                if sememe == "~" and len(enclosing) > 1:
                    found[enclosing[-1][1]] = f"{role}~{found[enclosing[-1][1]]}"
                enclosing.append((role, len(found)))
                found.append(f"{role}={sememe}" if role else sememe)
                role = ""
            elif opener:
                found.append(f"{role}={sememe}")
            elif closer:
                # `modifier={a}{b}` gives both sememes the role.
                role = enclosing.pop()[0] if enclosing else ""
            else:
                role = name
        if sememes := [sememe for sememe in found if "|" in sememe]:
            yield defined(sememes[0], sememes[1:])


def _hierarchy(bundle: Bundle) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each node's parents and name: from the trees, or else from the triples, which have gaps."""
    parents: dict[str, list[str]] = defaultdict(list)
    names = {}
    for tree in (name for name in bundle.names if name.startswith("hownet taxonomy")):
        path: list[tuple[int, str]] = []
        for number, line in enumerate(bundle.lines(tree)):
            if sememe := re.search(r"\{([^{}]+)\}", line):
                node = f"{tree}:{number}"
                path = [(indent, upper) for indent, upper in path if indent < sememe.start()]
                parents[node] = [upper for _, upper in path[-1:]]
                names[node] = sememe[1].replace(" ", "_")
                path.append((sememe.start(), node))
    if not names and _TRIPLES not in bundle.names:
        raise FilterdError(f"the sememe trees (HowNet Taxonomy *.txt) or {_TRIPLES} are missing")
    if not names:
        for lower, relation, upper in bundle.fields(_TRIPLES, 3):
            if relation == "hypernym":
                parents[lower].append(upper)
                names |= {lower: lower, upper: upper}
    return parents, names
