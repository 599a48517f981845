import re
from pathlib import Path

import msgspec
import pytest

from filterd.errors import FilterdError
from filterd.settings import Fields, Settings, load_settings

MANUAL = (Path(__file__).parents[1] / "docs/settings.md").read_text(encoding="utf-8")


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(toml="", variables=None, **flags):
        path = tmp_path / "filterd.toml"
        path.write_bytes(toml if isinstance(toml, bytes) else toml.encode())
        for name, value in (variables or {}).items():
            monkeypatch.setenv(name, value)
        return load_settings(path, **flags)

    return load


def test_flags_beat_variables_which_beat_the_file(load):
    settings = load(
        'group = "file"\ninput_topic = "file"\nbrokers = "file"',
        {"FILTERD_GROUP": "variable", "FILTERD_INPUT_TOPIC": "variable"},
        group="flag",
        brokers=None,
    )
    assert (settings.group, settings.input_topic, settings.brokers) == ("flag", "variable", "file")
    assert settings.output_topic == "decisions"


def test_tables_merge_key_by_key_however_an_option_is_spelt(load):
    settings = load(
        '[kafka]\nsasl.username = "u"\n"sasl.password" = "old"\n[fields]\ntext = "sms.body"',
        {"FILTERD_KAFKA_SASL_PASSWORD": "0123", "FILTERD_FIELDS_ID": "ref"},
    )
    assert settings.kafka == {"sasl_username": "u", "sasl_password": "0123"}
    assert settings.fields == Fields(text="sms.body", id="ref")
    assert "0123" not in repr(settings)


def test_variables_are_typed_and_an_empty_one_is_unset(load):
    settings = load("", {"FILTERD_BLOCK_FROM": "0.95", "FILTERD_GROUP": "7", "FILTERD_MODEL": ""})
    assert (settings.block_from, settings.group, settings.model) == (0.95, "7", None)


def test_variables_of_other_commands_and_of_kubernetes_are_left_alone(load):
    names = ["LEXICON_DIR", "SERVICE_HOST", "SERVICE_PORT_HTTP", "PORT", "PORT_9464_TCP_ADDR"]
    names += ["KAFKA_SERVICE_HOST", "KAFKA_PORT"]
    assert load("", {f"FILTERD_{name}": "x" for name in names}) == Settings()


def test_a_file_from_notepad_can_be_named_by_a_variable(tmp_path, monkeypatch):
    (tmp_path / "a.toml").write_bytes(b'\xef\xbb\xbfgroup = "g"\r\nmodel = "sms.model"\r\n')
    monkeypatch.setenv("FILTERD_CONFIG", str(tmp_path / "a.toml"))
    assert load_settings() == Settings(group="g", model=str(tmp_path / "sms.model"))


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"toml": 'input-topic = "a"'}, r"input-topic in .*filterd.toml. Did you mean input_topic"),
        ({"toml": '[fields]\nbody = "a"'}, "Unknown setting fields.body"),
        ({"toml": '[kafak]\nsecret = "a"'}, "Unknown setting kafak.secret"),
        ({"variables": {"FILTERD_BROKER": "a"}}, "FILTERD_BROKER. Did you mean brokers"),
        ({"toml": "block_from = 90"}, "Bad value for block_from in .* <= 1"),
        ({"variables": {"FILTERD_BLOCK_FROM": "nan"}}, "Bad value for FILTERD_BLOCK_FROM"),
        ({"client": "java"}, "--client. Expected confluent-kafka or kafka-python"),
        ({"toml": "\ngroup = filterd"}, "not valid TOML.*line 2"),
        ({"toml": 'group = "g"'.encode("utf-16")}, "is not UTF-8"),
        ({"output_topic": "messages"}, "must all differ"),
        ({"dead_letter_topic": "decisions"}, "must all differ"),
        ({"toml": "[consumer]\nenable.auto.commit = true"}, "enable.auto.commit in .* cannot be"),
        ({"variables": {"FILTERD_PRODUCER_ACKS": "0"}}, "FILTERD_PRODUCER_ACKS cannot be set"),
    ],
)
def test_a_mistake_is_named(load, sources, message):
    with pytest.raises(FilterdError, match=message):
        load(**sources)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FilterdError, match=r"absent\.toml: No such file"):
        load_settings(tmp_path / "absent.toml")


def test_the_manual_lists_every_setting_with_its_default():
    listed = dict(re.findall(r"^\| `([\w.]+)` \| (.*?) \|", MANUAL, re.MULTILINE))
    defaults = msgspec.to_builtins(Settings())
    defaults |= {f"fields.{name}": path for name, path in defaults.pop("fields").items()}
    assert listed.keys() == {name for name, value in defaults.items() if value != {}}
    for name, shown in listed.items():
        assert shown == f"`{defaults[name]}`".lower() or defaults[name] in (None, ())


def test_the_manual_s_examples_load(load):
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    for example in examples:
        assert load(example) != Settings()


@pytest.mark.parametrize(
    "sources",
    [
        {"toml": 'pass_categories = ["marketing", "loan"]'},
        {"variables": {"FILTERD_PASS_CATEGORIES": "marketing, loan,"}},
        {"pass_categories": "marketing,loan"},
    ],
)
def test_a_list_can_come_from_any_source(load, sources):
    assert load(**sources).pass_categories == ("marketing", "loan")
