"""Errors on test.tsv: filterd beside its peers, and each of its methods beside the others."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from statistics import fmean, geometric_mean

from benchmarks.corpora import KINDS_ONLY, SEVEN, path_of, subset
from benchmarks.peers import PEERS
from benchmarks.runs import PeerRun, Run, Runner, default_model, lexicons
from benchmarks.tables import print_row, start_table
from filterd.files.labelled import read_labelled
from filterd.training.evaluation.figures import evaluate
from filterd.training.options import RECIPES, Options, options_from
from filterd.training.selection import MEASURES

# The fewest errors of any peer when the target was set, so that weaker peers cannot meet it for us.
REFERENCE = dict(zip(SEVEN, (21, 16, 76, 20, 428, 45, 67), strict=True))
SMALL = ("uci-sms", "zh-inbox")
SAMPLES = 5
ALMEIDA_TRAINING_ROWS = 1674

NO_EXPANSION = options_from(expand="none")
EXPANSIONS = {
    "No expansion": NO_EXPANSION,
    "Association": options_from(expand="association"),
    "Hypernym": options_from(expand="hypernym"),
    "Both (the default)": Options(),
}
PATENTS = {f"Recipe {name}": options_from(name) for name in RECIPES}

# For each column of a table, the runs whose mean it shows.
Cells = Sequence[Sequence[Run | PeerRun]]
Errors = list[float | None]


def _errors(runner: Runner, rows: Mapping[str, Cells]) -> dict[str, Errors]:
    def mean(runs: Sequence[Run | PeerRun]) -> float | None:
        counts = [runner.result(run).errors for run in runs]
        return None if None in counts else fmean(count or 0 for count in counts)

    runner.start(run for cells in rows.values() for run in chain(*cells))
    return {name: [*map(mean, cells)] for name, cells in rows.items()}


def _counts(errors: Errors, digits: int = 0) -> list[str]:
    return ["refused" if count is None else f"{count:,.{digits}f}" for count in errors]


def _mean(errors: Errors) -> str:
    return f"{geometric_mean(filter(None, errors)):.1f}" if all(errors) else "-"


def _ratio(errors: Errors, others: Errors) -> str:
    ratios = [ours / theirs for ours, theirs in zip(errors, others, strict=True) if ours and theirs]
    return f"{geometric_mean(ratios):.3f}" if len(ratios) == len(errors) else "-"


def peers(runner: Runner, corpora: Sequence[str] = SEVEN) -> None:
    rows: dict[str, Cells] = {peer.name: [[PeerRun(c, peer)] for c in corpora] for peer in PEERS}
    errors = _errors(runner, rows | {"filterd": [[Run(corpus)] for corpus in corpora]})
    ours = errors.pop("filterd")
    yardsticks: dict[str, Errors] = {
        "best peer": [min(n or 0 for n in column) for column in zip(*errors.values(), strict=True)],
        "reference": [REFERENCE[corpus] for corpus in corpora],
    }
    caption = (
        f"Errors at score 0.5; on {KINDS_ONLY}, errors of kind. The reference is the best peer's"
        " figure when the target was set."
    )
    start_table("Beside the peers", caption, "Filter", *corpora, "Geometric mean")
    for name, counts in (errors | {"Reference": yardsticks["reference"], "filterd": ours}).items():
        print_row(name, *_counts(counts), _mean(counts))
    for name, theirs in yardsticks.items():
        each = (_ratio([a], [b]) for a, b in zip(ours, theirs, strict=True))
        print_row(f"filterd / {name}", *each, f"**{_ratio(ours, theirs)}**")


def calibration(runner: Runner, corpora: Sequence[str] = SEVEN) -> None:
    runs = [Run(corpus) for corpus in corpora if corpus != KINDS_ONLY]
    runner.start(runs)
    caption = "Expected calibration error over ten bins of equal width."
    start_table("Calibration", caption, "Corpus", "Test rows", "Error", "Brier score")
    for run in runs:
        figures = runner.result(run).figures
        assert figures
        fit = figures.calibration
        assert fit
        print_row(run.corpus, f"{figures.messages:,}", f"{fit.error:.4f}", f"{fit.brier:.4f}")


def _ablation(
    runner: Runner, labels: str, caption: str, corpora: Sequence[str], rows: Mapping[str, Cells]
) -> None:
    errors = _errors(runner, rows)
    caption += " The ratio is the geometric mean over no expansion."
    start_table(f"Ablation, {labels} labels", caption, "Method", *corpora, "Ratio")
    for name, counts in errors.items():
        cells = _counts(counts, digits=0 if labels == "all" else 1)
        print_row(name, *cells, _ratio(counts, errors["No expansion"]))


def few_labels(runner: Runner, corpora: Sequence[str] = SMALL) -> None:
    alone = "No expansion, no unlabelled file"
    unguessed = {"Both, `guess_labels=false`": options_from(guess_labels=False)}
    methods = {alone: NO_EXPANSION} | EXPANSIONS | unguessed | PATENTS
    caption = f"Mean errors of {SAMPLES} seeded samples, with the rest of train.tsv unlabelled."
    for size in (100, 300):
        rows = {
            name: [
                [Run(corpus, options, size, seed, name != alone) for seed in range(SAMPLES)]
                for corpus in corpora
            ]
            for name, options in methods.items()
        }
        _ablation(runner, str(size), caption, corpora, rows)


def all_labels(runner: Runner, corpora: Sequence[str] = SEVEN) -> None:
    methods = EXPANSIONS | PATENTS
    rows = {name: [[Run(c, options)] for c in corpora] for name, options in methods.items()}
    _ablation(runner, "all", "Errors. No row is unlabelled, so none is guessed.", corpora, rows)


def selection(runner: Runner, corpora: Sequence[str] = SMALL) -> None:
    columns = [(corpus, scope) for corpus in corpora for scope in ("local", "global")]
    rows = {
        measure: [
            [Run(corpus, options_from(measure=measure, scope=scope, surface=False, expand="none"))]
            for corpus, scope in columns
        ]
        for measure in MEASURES
    }
    errors = _errors(runner, rows)
    caption = "Errors from the selected words alone: `surface=false`, `expand=none`, all labels."
    start_table(
        "Selection measures", caption, "Measure", *map(", ".join, columns), "Geometric mean"
    )
    for name, counts in errors.items():
        print_row(name, *_counts(counts), _mean(counts))


def kinds(runner: Runner, corpora: Sequence[str] = ()) -> None:
    features = {"Default features": True, "`surface=false`": False}
    rows = {
        method: [
            [Run(KINDS_ONLY, options_from(kinds=method, surface=s))] for s in features.values()
        ]
        for method in ("one-against-rest", "code-matrix")
    }
    errors = _errors(runner, rows)
    start_table("Naming kinds", f"Errors of kind on {KINDS_ONLY}.", "Method", *features)
    for name, counts in errors.items():
        print_row(name, *_counts(counts))


def almeida(runner: Runner, corpora: Sequence[str] = ()) -> None:
    whole = read_labelled([str(path_of("uci-sms", "SMSSpamCollection"))])
    known = subset(whole, range(ALMEIDA_TRAINING_ROWS))
    test = subset(whole, range(ALMEIDA_TRAINING_ROWS, len(whole.texts)))
    figures = evaluate(default_model(known), test).figures
    caption = (
        f"Trained on the first {len(known.texts):,} lines of SMSSpamCollection,"
        f" tested on the other {len(test.texts):,}."
    )
    headings = "Threshold", "Spam caught", "Ham blocked", "Errors", "MCC"
    start_table("The protocol of Almeida et al. 2011", caption, *headings)
    for point in filter(None, (figures.at_half, figures.at_threshold)):
        rates = (f"{rate.rate:.2%}" for rate in (point.spam_caught, point.ham_blocked) if rate)
        print_row(point.threshold, *rates, point.errors, f"{point.mcc:.4f}")


SECTIONS: dict[str, Callable[..., None]] = {
    section.__name__.replace("_", "-"): section
    for section in (peers, calibration, few_labels, all_labels, selection, kinds, almeida)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--corpora", nargs="+", choices=SEVEN, help="in place of each section's")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    arguments = parser.parse_args()
    lexicons()
    runner = Runner(arguments.jobs)
    try:
        for name in arguments.sections:
            SECTIONS[name](runner, *filter(None, [arguments.corpora]))
    finally:
        runner.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
