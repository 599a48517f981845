"""What training can be told, and the recipes that follow each patent as written."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from filterd.errors import FilterdError
from filterd.model.expansion import MOST_PATTERNS_A_WORD
from filterd.training.selection import MEASURES

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, lt=1e6)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each is described in docs/training.md."""

    # Features
    surface: bool = True
    values: Literal["counts", "binary", "tfidf"] = "counts"
    min_messages: Count = 2
    # Selection
    measure: str = "chi2"
    scope: Literal["global", "local"] = "local"
    select: Count | None = None
    select_from: float | None = None
    # Expansion
    expand: tuple[Literal["association", "hypernym"], ...] = ("association", "hypernym")
    alpha: Annotated[float, Meta(ge=1, le=10)] = 1.2
    longest_left: Annotated[int, Meta(ge=1, le=4)] = 2
    patterns_a_word: Annotated[int, Meta(ge=1, le=MOST_PATTERNS_A_WORD)] | None = None
    min_support: Annotated[int, Meta(ge=2)] = 2
    min_confidence: Share = 0.2
    min_lift: Annotated[float, Meta(ge=0)] = 3.0
    distance: Annotated[int, Meta(ge=2, le=50)] = 6
    min_degree: Annotated[float, Meta(ge=0.1, le=1)] = 0.5
    min_convergence: Share = 0.15
    min_evidence: Count = 5
    unseen_words: bool = True
    guess_labels: bool = True
    term_weight: Positive = 0.33
    # Classifier
    classifier: Literal["svm", "bayes", "ridge"] = "svm"
    cost: Positive = 2.0
    rescale: bool = True
    normalise: bool = True
    bias: bool = True
    kinds: Literal["one-against-rest", "code-matrix"] = "one-against-rest"
    # Calibration and threshold
    target_margin: Annotated[float, Meta(ge=0, lt=0.5)] = 0.0
    max_false_block: Annotated[float, Meta(gt=0, lt=1)] | None = None
    kinds_only: bool = False


_WORDS_ALONE: dict[str, Any] = dict.fromkeys(
    ["surface", "rescale", "normalise", "guess_labels"], False
) | {"expand": ()}

RECIPES: dict[str, dict[str, Any]] = {
    "CN101794303": _WORDS_ALONE
    | {
        "expand": ("association", "hypernym"),
        "patterns_a_word": MOST_PATTERNS_A_WORD,
        "min_lift": 0,
        "min_evidence": 1,
        "unseen_words": False,
    },
    "CN1310825": _WORDS_ALONE
    | {"measure": "mutual-information", "scope": "local", "values": "binary", "bias": False}
    | {"target_margin": 0.01},
    "CN103838730": _WORDS_ALONE
    | {"measure": "extended-impurity", "scope": "local", "values": "tfidf", "normalise": True},
    "CN102332012": _WORDS_ALONE
    | {"kinds": "code-matrix", "classifier": "ridge", "values": "tfidf", "bias": False},
}


def changes(options: Options) -> dict[str, Any]:
    """The options that are not at their defaults."""
    usual = msgspec.structs.asdict(Options())
    return {k: v for k, v in msgspec.structs.asdict(options).items() if v != usual[k]}


def options_from(recipe: str | None = None, **given: Any) -> Options:
    """A recipe's options, overruled by those given. Numbers and truth values may be strings."""
    if recipe is not None and recipe.upper() not in RECIPES:
        raise FilterdError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
    if isinstance(kinds := given.get("expand"), str):
        given["expand"] = (
            [] if kinds == "none" else sorted({kind.strip() for kind in kinds.split(",")})
        )
    try:
        values = (RECIPES[recipe.upper()] if recipe else {}) | given
        options = msgspec.convert(values, Options, strict=False)
    except msgspec.ValidationError as error:
        raise FilterdError(f"training option: {str(error).replace('$.', '')}") from None
    if options.measure not in MEASURES:
        raise FilterdError(
            f"there is no measure {options.measure!r}; choose from {', '.join(MEASURES)}"
        )
    if options.select is not None and options.select_from is not None:
        raise FilterdError("select words by count or by threshold, not both")
    if options.kinds_only and options.max_false_block:
        raise FilterdError("a model that only names kinds blocks nothing, so it has no threshold")
    return options
