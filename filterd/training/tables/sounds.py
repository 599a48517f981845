"""Each Chinese character's commonest reading, without its tone."""

import json
import unicodedata
from functools import cache

import numpy as np

from filterd.text.features import Sounds
from filterd.text.perfect import table_from
from filterd.training.tables.sources import package_file

_CODE_POINTS = 0xA000


@cache
def readings() -> dict[str, str]:
    table = json.loads(package_file("pypinyin", "pinyin_dict.json").read_text(encoding="utf-8"))
    return {
        chr(int(code)): unicodedata.normalize("NFD", spelt.split(",")[0])
        .encode("ascii", "ignore")
        .decode()
        for code, spelt in table.items()
        if int(code) < _CODE_POINTS
    }


@cache
def build_sounds() -> Sounds:
    syllables = {spelt: index + 1 for index, spelt in enumerate(sorted(set(readings().values())))}
    by_code = np.zeros(_CODE_POINTS, np.uint16)
    by_code[list(map(ord, readings()))] = [syllables[spelt] for spelt in readings().values()]
    # Grunts such as "n" and "hm" would find pinyin in any Latin word.
    spoken = {spelt: index for spelt, index in syllables.items() if set(spelt) & set("aeiou")}
    return Sounds(by_code, table_from(spoken))
