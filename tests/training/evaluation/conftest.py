import random

import pytest

WORDS = {
    "ham": "dinner tonight meeting mum tomorrow train late office lunch sorry home walk",
    "loan": "loan credit approved cash interest borrow instant lender repay funds",
    "casino": "casino jackpot spins bet poker bonus slots wager roulette odds",
}


def made_up(label, size, seed):
    chance = random.Random(f"{label} {seed}")
    return [" ".join(chance.sample(WORDS[label].split(), 6)) for _ in range(size)]


@pytest.fixture(scope="session")
def texts():
    """Texts that are plainly of one label, none of which the models were trained on."""
    return lambda label, size: made_up(label, size, "test")


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The files of a model that blocks, and of one that only names kinds."""
    from filterd.files.labelled import Labelled
    from filterd.model.file import write_model
    from filterd.training.options import Options
    from filterd.training.train import train

    paths = {}
    for name, labels in {"blocking": list(WORDS), "naming": ["loan", "casino"]}.items():
        rows = [(text, label) for label in labels for text in made_up(label, 80, "train")]
        options = Options(kinds_only=name == "naming")
        paths[name] = tmp_path_factory.mktemp("models") / name
        write_model(
            train(Labelled(*map(list, zip(*rows, strict=True))), options).model, paths[name]
        )
    return paths
