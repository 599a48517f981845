"""A small invented HowNet, in each of its forms."""

import pickle
import zipfile

import pytest

TREE = """\
- {thing|物}
  ├ {living|活物} {thing|物:{live|活}}
  │ ├ {person|人}
  │ │ └ {infant|婴}
  │ └ {plant|草}
  └ {coin|币}
"""
SETS = {"东西": "物", "人们": "人", "婴儿": "婴 小", "病童": "婴 小 病", "钞票": "币", "空": ""}
SEMEMES = [("thing|物", 0), ("living|活物", 0), ("person|人", 1), ("coin|币", 0)]
GLOSSARY = [
    ("东西", "thing|物"),
    ("生灵", "living|活物"),
    ("人们", "person|人"),
    ("医者", "person|人,*heal|治,health|医"),
    ("名医", " person|人,*heal|治,health|医,degree=high|高"),
    ("病号", "person|人,$heal|治,health|医"),
    ("大头", "person|人"),
    ("大头", "coin|币"),
]
OPEN_HOWNET = [
    ("东西", "thing", "{thing|物}"),
    ("人们", "People", "{person|人}"),
    ("医者", "healer", "{person|人:domain={health|医},{heal|治:agent={~}}}"),
    ("医者", "medical man", "{person|人:{heal|治:agent={~}},domain={health|医}}RMK={a|b}"),
    ("医者", "coin", "{coin|币}"),
    ("名医", "", '{person|人:domain={health|医}{fame|名},{heal|治:agent={~}},from="Far Land|远"}'),
    ("病号", "patient", "{person|人:domain={health|医},{heal|治:patient={~}}}"),
]


@pytest.fixture
def sememe_sets(tmp_path):
    (tmp_path / "sets/taxonomy").mkdir(parents=True)
    (tmp_path / "sets/taxonomy/HowNet Taxonomy Entity.txt").write_text(TREE, "gb18030")
    entries = "".join(f"{word}\n{sememes} \n" for word, sememes in SETS.items())
    (tmp_path / "sets/hownet.txt").write_text("\n物 \n" + entries, "utf-8")
    return tmp_path / "sets"


@pytest.fixture
def edition_2000(tmp_path):
    folder = tmp_path / "2000"
    folder.mkdir()
    nodes = "".join(f"  {i}  {name}   {parent}\r\n" for i, (name, parent) in enumerate(SEMEMES))
    (folder / "WHOLE.DAT").write_text(nodes, "gb18030")
    senses = "".join(f"{word}   \tN  \t{definition}\r\n" for word, definition in GLOSSARY)
    (folder / "glossary.dat").write_text(senses, "gb18030")
    return folder


@pytest.fixture
def openhownet(tmp_path):
    fields = ("ch_word", "en_word", "Def")
    records = {f"{i:06}": dict(zip(fields, row, strict=True)) for i, row in enumerate(OPEN_HOWNET)}
    triples = "person|人 hypernym living|活物\nliving|活物 hyponym person|人\n"
    with zipfile.ZipFile(tmp_path / "resources.zip", "w") as archive:
        archive.writestr("HowNet_dict_complete", pickle.dumps(records))
        archive.writestr("sememe_triples_taxonomy.txt", triples + "living|活物 hypernym thing|物\n")
    return tmp_path / "resources.zip"


@pytest.fixture
def small_wordnet(tmp_path):
    folder = tmp_path / "wordnet/dict"
    folder.mkdir(parents=True)
    files = {
        "data.noun": "  1 A licence.\n"
        "01 03 n 02 thing 0 solid_thing 0 000 | a gloss\n"
        "02 03 n 02 prize 0 award 0 001 @ 01 n 0000 | a gloss\n"
        "03 03 n 01 jackpot 0 002 @ 02 n 0000 ~ 04 n 0000 | a gloss\n"
        "04 03 n 01 Bonanza 0 002 @i 03 n 0000 @ 01 n 0000 | a gloss\n"
        "05 03 n 01 won 0 000 | a currency\n",
        "data.verb": "01 29 v 01 get 0 000 01 + 02 00 | a gloss\n"
        "02 29 v 01 win 0 001 @ 01 v 0000 01 + 02 00 | a gloss\n",
        "data.adj": "01 00 s 02 free(p) 0 gratis 0 000 | a gloss\n",
        "data.adv": "01 02 r 01 now 0 000 | a gloss\n",
        "verb.exc": "won win\ngot get\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder.parent
