"""Count missing, repeated and misordered records under each fault. Exits with 1 on a breach."""

import argparse
import sys
from itertools import product

from benchmarks.faults.audit import run_faults
from benchmarks.faults.catalogue import FAULTS, refusal
from benchmarks.faults.stage import CLIENTS, COMMIT_EARLY, Stage, running_cluster
from benchmarks.tables import print_row, start_table

GUARANTEES = {"at-least-once": False, "exactly-once": True}
_COLUMNS = "Fault", "Messages", "Missing", "Repeated", "Out of order", "Seconds"


def show(title, outcomes):
    start_table(title, "Each count is of decisions / forwarded records.", *_COLUMNS)
    for each in outcomes:
        pairs = (f"{a:,} / {b:,}" for a, b in zip(each.decisions, each.forwarded, strict=True))
        print_row(each.fault.__doc__, f"{each.messages:,}", *pairs, f"{each.seconds:.0f}")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--messages", type=int, default=500_000, help="the least, in each run")
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=CLIENTS)
    parser.add_argument("--guarantees", nargs="+", choices=GUARANTEES, default=GUARANTEES)
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=FAULTS)
    parser.add_argument("--no-control", action="store_true", help="leave out the early commit")
    parser.add_argument("--keep", metavar="FOLDER", help="where to leave the daemons' logs")
    asked = parser.parse_args()
    faults = [fault for name, fault in FAULTS.items() if name in asked.faults]
    sound = True
    with running_cluster(nodes=3) as cluster:
        logs = asked.keep or cluster.folder
        for client, guarantee in product(asked.clients, asked.guarantees):
            once = GUARANTEES[guarantee]
            outcomes = run_faults(Stage(cluster, logs, client, once), faults, asked.messages)
            show(f"{client}, {guarantee}", outcomes)
            sound &= all(outcome.keeps_the_promise(once) for outcome in outcomes)
        for client in () if asked.no_control else asked.clients:
            outcomes = run_faults(Stage(cluster, logs, client, False, COMMIT_EARLY), [refusal], 0)
            show(f"Control, which must lose some: {client}, committing early", outcomes)
            sound &= any(outcome.decisions.missing for outcome in outcomes)
    print("\nEvery guarantee held." if sound else "\nFAILED")
    sys.exit(not sound)


if __name__ == "__main__":
    main()
