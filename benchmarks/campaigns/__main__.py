"""`python -m benchmarks.campaigns [replay] [cost] [memory]`; with no names, all three."""

import argparse

import filterd
from benchmarks.campaigns import cost, memory, replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--split", choices=("test", "train"), default="test", help="tune on train")
    arguments, model = parser.parse_args(), filterd.load()
    parts = {
        "replay": lambda: replay.report(model, arguments.split),
        "cost": lambda: cost.report(model),
        "memory": lambda: memory.report(model),
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    for name in arguments.parts or parts:
        parts[name]()


main()
