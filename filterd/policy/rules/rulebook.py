"""The rules file: its form, and what is refused in it."""

import difflib
import hashlib
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from filterd.errors import FilterdError
from filterd.policy.rules.sources import Sources

MOST_RULES = 1000
ENVELOPE = ("senders", "recipients", "channels")
CONTENT = ("keywords", "domains", "patterns")

Table = TypeVar("Table", bound=Struct)

_Probability = Annotated[float, Meta(ge=0, le=1)]
Threshold = _Probability | Literal["pass"]


class _File(Struct, forbid_unknown_fields=True):
    file: Annotated[str, Meta(min_length=1)]


_Entries = Annotated[list[Annotated[str, Meta(pattern=r"\S")] | _File], Meta(min_length=1)] | _File


class _StatedRule(Struct):
    # It goes into decisions and metric labels.
    name: Annotated[str, Meta(pattern=r"\A[\w -]{1,64}\Z")]
    action: Literal["allow", "block"]
    even_if_spam: bool = False
    senders: _Entries | None = None
    recipients: _Entries | None = None
    channels: _Entries | None = None
    keywords: _Entries | None = None
    domains: _Entries | None = None
    patterns: _Entries | None = None


class Channel(Struct):
    block_from: _Probability | None = None
    thresholds: dict[str, Threshold] = {}


class _Document(Struct):
    country_code: Annotated[int, Meta(ge=1, le=999)] | None = None
    thresholds: dict[str, Threshold] = {}
    channels: dict[str, dict[str, Any]] = {}
    rule: list[dict[str, Any]] = []


class Rule(Struct, frozen=True):
    name: str
    allows: bool
    # All must hold, each by any one of its entries.
    conditions: dict[str, list[str]]


class Rulebook(Struct, frozen=True):
    """The rules as written, with their lists read in. It does not depend on a model."""

    id: str = ""
    country_code: str | None = None
    thresholds: dict[str, Threshold] = {}
    channels: dict[str, Channel] = {}
    rules: list[Rule] = []
    texts: dict[Path, str] = {}  # of the files that it was read from


def read_rulebook(path: Path, sources: Sources | None = None) -> Rulebook:
    """Raises FilterdError, which names the file and the cause."""
    sources = sources or Sources()
    try:
        # One file is the same rules whether its accents were saved joined or apart.
        table = tomllib.loads(unicodedata.normalize("NFC", sources.toml(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FilterdError(f"{path} is not valid TOML: {error}.") from None
    if not table:
        raise FilterdError(f"{path} is empty. To have no rules, write `rule = []` in it.")
    document = _converted(table, _Document, f"{path}")
    if len(document.rule) > MOST_RULES:
        raise FilterdError(f"{path} has over {MOST_RULES:,} rules. Put like entries in one list.")
    rules: dict[str, Rule] = {}
    for number, stated in enumerate(document.rule, 1):
        where = f"{path}, rule {stated.get('name', number)!r}"
        rule = _rule(_converted(stated, _StatedRule, where), where, path.parent, sources)
        if rules.setdefault(rule.name, rule) is not rule:
            raise FilterdError(f"{where}: another rule has that name.")
    channels = {
        name: _converted(stated, Channel, f"{path}, channel {name!r}")
        for name, stated in document.channels.items()
    }
    digest = hashlib.sha256("\0".join(sources.texts.values()).encode()).hexdigest()
    country_code = str(document.country_code) if document.country_code else None
    return Rulebook(
        digest[:8], country_code, document.thresholds, channels, [*rules.values()], sources.texts
    )


def _converted(table: dict[str, Any], kind: type[Table], where: str) -> Table:
    for key in table.keys() - kind.__struct_fields__:
        close = difflib.get_close_matches(key, kind.__struct_fields__, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(kind.__struct_fields__)}."
        raise FilterdError(f"{where}: unknown key {key!r}. {hint}")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        at = re.search(r" - at `\$\.(\w+)", str(error))
        problem = f"`{at[1]}` must be {_EXPECTED[at[1]]}" if at else error
        raise FilterdError(f"{where}: {problem}.") from None


_EXPECTED = {
    "name": "up to 64 letters, digits, spaces, hyphens and underscores",
    "action": '"allow" or "block"',
    "even_if_spam": "true or false",
    "country_code": "a calling code without quotes, such as 86",
    "block_from": "a score from 0 to 1",
    "thresholds": 'a table that gives kinds of spam a score from 0 to 1, or "pass"',
    "rule": "tables that each open with [[rule]]",
    **dict.fromkeys(
        ENVELOPE + CONTENT, 'a list of quoted entries, none of them blank, or { file = "NAME" }'
    ),
    "channels": "a list of quoted names in a rule, and [channels.NAME] tables outside one",
}


def _rule(stated: _StatedRule, where: str, folder: Path, sources: Sources) -> Rule:
    conditions: dict[str, list[str]] = {}
    for name in ENVELOPE + CONTENT:
        listed = getattr(stated, name) or []
        for entry in listed if isinstance(listed, list) else [listed]:
            entries = conditions.setdefault(name, [])
            if isinstance(entry, _File):
                read = sources.lines if name == "patterns" else sources.entries
                entries += read(folder / Path(entry.file).expanduser())
            else:
                entries.append(entry if name == "patterns" else entry.strip())
    if not conditions:
        raise FilterdError(f"{where}: it has no condition, so it would match every message.")
    allows = stated.action == "allow"
    if stated.even_if_spam and not allows:
        raise FilterdError(f"{where}: `even_if_spam` is for rules that allow.")
    anyone = conditions.keys().isdisjoint({"senders", "recipients"})
    if allows and anyone and not stated.even_if_spam and conditions.keys() & CONTENT:
        raise FilterdError(
            f"{where}: any spammer could add what it allows to a message, and pass. "
            "Name `senders` too, or accept that with `even_if_spam = true`."
        )
    return Rule(stated.name, allows, conditions)
