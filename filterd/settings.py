"""Settings: flags first, then FILTERD_* variables, then a TOML file."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta

from filterd.errors import FilterdError

Format = Literal["json", "text"]
# A Kafka client's own options. Every name here has underscores in place of dots.
Options = dict[str, Any]

_Name = Annotated[str, Meta(min_length=1)]
_Probability = Annotated[float, Meta(ge=0, le=1)]
_Limit = Annotated[int, Meta(ge=1, le=10**9)]
_Window = Annotated[float, Meta(gt=0, le=7 * 86400)]


class Fields(msgspec.Struct, frozen=True):
    """Where each part of a message is in a JSON record, as a dotted path."""

    text: _Name = "text"
    id: _Name = "id"
    sender: _Name = "sender"
    recipient: _Name = "recipient"
    channel: _Name = "channel"
    payload: _Name = "payload"
    data_coding: _Name = "data_coding"
    esm_class: _Name = "esm_class"
    sar_msg_ref_num: _Name = "sar_msg_ref_num"
    sar_total_segments: _Name = "sar_total_segments"
    sar_segment_seqnum: _Name = "sar_segment_seqnum"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    brokers: _Name = "localhost:9092"
    input_topic: _Name = "messages"
    output_topic: _Name = "decisions"
    dead_letter_topic: _Name | None = None
    passed_topic: _Name | None = None
    blocked_topic: _Name | None = None
    review_topic: _Name | None = None
    feedback_topic: _Name | None = None
    start_from: Literal["earliest", "latest"] | None = None
    exactly_once: bool = False
    group: _Name = "filterd"
    client: Literal["confluent-kafka", "kafka-python"] = "confluent-kafka"
    connect_timeout: Annotated[float, Meta(gt=0, le=3600)] = 10.0
    stop_timeout: Annotated[float, Meta(gt=0, le=3600)] = 20.0
    listen: _Name = "127.0.0.1:9464"
    api_token: _Name | None = None
    tencent_app_id: int | None = None
    tencent_token: _Name | None = None
    model: _Name | None = None
    candidate: _Name | None = None
    rules: _Name | None = None
    shadow: bool = False
    pass_categories: tuple[_Name, ...] = ()
    block_from: _Probability | None = None
    review_from: _Probability | None = None
    block_campaigns: bool = False
    campaign_senders: Annotated[int, Meta(ge=2, le=100)] = 10
    campaign_window: _Window = 600.0
    sender_limit: _Limit | None = None
    sender_window: _Window = 60.0
    recipient_limit: _Limit | None = None
    recipient_window: _Window = 600.0
    feedback_file: _Name | None = None
    console_text: bool = False
    format: Format = "json"
    fields: Fields = Fields()
    kafka: Options = {}
    consumer: Options = {}
    producer: Options = {}

    def __post_init__(self) -> None:
        if len(set(self.topics)) < len(self.topics) or self.feedback_topic in self.topics:
            raise FilterdError(
                "The input, output, dead-letter, passed, blocked, review and feedback topics "
                "must all differ."
            )
        if self.feedback_topic and self.feedback_file:
            raise FilterdError("Set feedback_topic or feedback_file, but not both.")

    def __repr__(self) -> str:
        # They hold tokens and passwords.
        return "Settings(...)"

    @property
    def topics(self) -> list[str]:
        """The input topic, then those that the loop writes to."""
        optional = [
            self.dead_letter_topic,
            self.passed_topic,
            self.blocked_topic,
            self.review_topic,
        ]
        return [self.input_topic, self.output_topic, *filter(None, optional)]

    def for_topics(self, input_topic: str, output_topic: str) -> "Settings":
        """The same brokers and client, with only these topics."""
        shared = ("brokers", "group", "client", "connect_timeout", *_OPTION_TABLES)
        connection = {name: getattr(self, name) for name in shared}
        return Settings(input_topic=input_topic, output_topic=output_topic, **connection)


_OPTION_TABLES = ("kafka", "consumer", "producer")
_FILES = ("model", "candidate", "rules", "feedback_file")
_TYPES = {
    **{
        field.name: field.type
        for field in msgspec.structs.fields(Settings)
        if field.name not in ("fields", *_OPTION_TABLES)
    },
    **{f"fields.{field.name}": field.type for field in msgspec.structs.fields(Fields)},
}
# Variables under our prefix that are no settings. Kubernetes sets the last two kinds in every
# pod, for each Service whose name starts with "filterd".
_OTHER_VARIABLES = re.compile(
    r"FILTERD_(CONFIG|LEXICON_DIR|(\w+_)?SERVICE_(HOST|PORT\w*)|(\w+_)?PORT(_\d+_\w+)?)"
)
# Client options that filterd sets itself, and why.
_COMMITS = "filterd commits an offset only after its decision is delivered"
_DELIVERY = "filterd must learn whether each decision was delivered"
_RESERVED_OPTIONS = {
    "bootstrap_servers": "use the setting `brokers`",
    "metadata_broker_list": "use the setting `brokers`",
    "group_id": "use the setting `group`",
    "auto_offset_reset": "use the setting `start_from`",
    "isolation_level": "filterd reads only committed records",
    "enable_auto_commit": _COMMITS,
    "auto_commit_enable": _COMMITS,
    "acks": _DELIVERY,
    "request_required_acks": _DELIVERY,
    "delivery_report_only_error": _DELIVERY,
    "transactional_id": "use the setting `exactly_once`",
}

# A dotted key, its value, and how to name it to the user.
_Entry = tuple[str, Any, str]


def load_settings(config: Path | str | None = None, **flags: object) -> Settings:
    """Merge the three sources. A flag of None was not given. Raises FilterdError."""
    file = config or os.environ.get("FILTERD_CONFIG")
    merged: dict[str, Any] = {}
    for key, value, source in (
        *(_from_file(Path(file)) if file else ()),
        *_from_environment(os.environ),
        *_from_flags(flags),
    ):
        table, _, name = key.partition(".")
        if table in _OPTION_TABLES and name:
            option = name.replace(".", "_")
            if option in _RESERVED_OPTIONS:
                raise FilterdError(f"{source} cannot be set: {_RESERVED_OPTIONS[option]}.")
            merged.setdefault(table, {})[option] = value
        elif name:
            merged.setdefault(table, {})[name] = _checked(key, value, source)
        else:
            merged[key] = _checked(key, value, source)
    return msgspec.convert(merged, Settings)


def _checked(key: str, value: object, source: str) -> Any:
    if key not in _TYPES:
        close = difflib.get_close_matches(key, _TYPES, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise FilterdError(f"Unknown setting {source}.{hint}")
    kind = _TYPES[key]
    if get_origin(kind) is tuple and isinstance(value, str):
        value = [item for item in map(str.strip, value.split(",")) if item]
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        choices = ["true", "false"] if kind is bool else _choices(kind)
        problem = f"Expected {' or '.join(choices)}" if choices else error
        raise FilterdError(f"Bad value for {source}. {problem}.") from None


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for member in get_args(kind) for choice in _choices(member)]


def _from_file(path: Path) -> Iterator[_Entry]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise FilterdError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FilterdError(f"{path} is not UTF-8, which TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        raise FilterdError(f"{path} is not valid TOML: {error}.") from None
    for key, value in _flattened(table):
        if key in _FILES and isinstance(value, str) and value:
            value = str(path.parent / Path(value).expanduser())
        yield key, value, f"{key} in {path}"


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `sasl.username = …` as a table, and `"sasl.username" = …` as one key."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _from_environment(environment: Mapping[str, str]) -> Iterator[_Entry]:
    for variable, value in environment.items():
        # Compose and systemd pass an unset variable on as an empty one.
        if value and variable.startswith("FILTERD_") and not _OTHER_VARIABLES.fullmatch(variable):
            key = variable.removeprefix("FILTERD_").lower()
            if key.partition("_")[0] in ("fields", *_OPTION_TABLES):
                key = key.replace("_", ".", 1)
            yield key, value, variable


def _from_flags(flags: Mapping[str, object]) -> Iterator[_Entry]:
    for key, value in flags.items():
        if value is not None:
            yield key, str(value), "--" + key.replace("_", "-")
