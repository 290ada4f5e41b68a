"""The one table from a method's name to how it is built, and the parser of `name:key=value,…`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from structsum.errors import UsageError
from structsum.features.sets import FAMILIES, FEATURE_SETS, families_of
from structsum.selection.independence import CLIQUE, NEAR_COPIES, NEAR_COPY_JACCARD, OFF, PATH
from structsum.selection.rules import Rules
from structsum.selection.search import Effort

DEFAULT_METHOD = "structsum"
CONSTRAINTS = ("diversity", "coverage", "balance")
_GRAPHS = {"path": PATH, "clique": CLIQUE, "off": OFF}


@dataclass(frozen=True)
class _Kind:
    """`learner` names a module: in `learning.problems` if structural, else in `baselines`."""

    learner: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    structural: bool = False
    first_c: float = 1.0  # where the search for c starts


_LI = {
    "c": None,
    "features": "li-all",
    "constraints": CONSTRAINTS,
    "losses": "corrected",
    "slack": "shared",
    "graph": "off",
    "mu": 0.5,
    "eta": 0.4,
    **{f"{constraint}_weight": 1.0 for constraint in CONSTRAINTS},
}
_LI_AS_PRINTED = {"losses": "printed", "slack": "shared", "graph": "path", "mu": 0.5, "eta": 0.4}
METHODS = {
    "structsum": _Kind("rouge", {"c": None, "features": "rich"}, True, 0.5),
    "indstr-svm": _Kind("indstr", _LI, True, 2.0),
    "indstr-svm-paper": _Kind("indstr", _LI | _LI_AS_PRINTED, True, 2.0),
    "svm-map": _Kind("ranking", {"c": None, "features": "wu"}, True, 100.0),
    "svm-rank": _Kind("ranking", {"c": None, "features": "wu"}, True, 100.0),
    "nb": _Kind("naive_bayes", {"features": "wu-all"}),
    "lr": _Kind("logistic", {"c": None, "features": "wu-all"}, first_c=0.5),
    "svm": _Kind("svm", {"c": None, "features": "wu-all"}, first_c=0.05),
    "hmm": _Kind("hmm", {"features": "wu-all"}),
    "crf": _Kind("crf", {"c": None, "features": "wu-all"}, first_c=0.5),
    **dict.fromkeys(("random", "lead", "lsa", "hits"), _Kind("untrained")),
}


@dataclass(frozen=True)
class Method:
    name: str
    settings: Mapping[str, Any]  # all of them, the defaults too

    def __str__(self) -> str:
        """The shortest string that asks for this method."""
        defaults = self.kind.settings
        return self._spelled({k: v for k, v in self.settings.items() if v != defaults[k]})

    def in_full(self) -> str:
        """A string that asks for this method whatever the defaults become."""
        return self._spelled({k: v for k, v in self.settings.items() if v is not None})

    def _spelled(self, settings: Mapping[str, Any]) -> str:
        pairs = ",".join(f"{key}={_spelling(value)}" for key, value in settings.items())
        return f"{self.name}:{pairs}" if pairs else self.name

    @property
    def kind(self) -> _Kind:
        return METHODS[self.name]

    @property
    def trained(self) -> bool:
        return self.kind.learner != "untrained"

    @property
    def is_default(self) -> bool:
        return self.name == DEFAULT_METHOD

    def learns_from_rouge(self, labels: str | None) -> bool:
        """Whether it has the ROUGE loss, latent targets and an expected reference."""
        return self.is_default and labels == "summaries"

    @property
    def counts_concepts_once(self) -> bool:
        return self.kind.learner in ("rouge", "indstr")

    @property
    def feature_set(self) -> str | None:
        return self.settings.get("features")

    @property
    def families(self) -> tuple[str, ...]:
        if not self.feature_set:
            return tuple(name for name, each in FAMILIES.items() if self.name in each.features)
        # The default method's rules and expected reference read the rich values too.
        return families_of([self.feature_set, "rich"] if self.is_default else [self.feature_set])

    @property
    def rules(self) -> Rules:
        if self.is_default:
            return Rules(
                Effort(sweeps=1, per_cost=True), NEAR_COPIES, NEAR_COPY_JACCARD, for_readers=True
            )
        if self.kind.learner == "indstr":
            graph = _GRAPHS[self.settings["graph"]]
            return Rules(Effort(per_cost=True), graph, self.settings["eta"])
        return Rules()


def parse_method(text: str) -> Method:
    name, _, pairs = (part.strip() for part in str(text).lower().partition(":"))
    if name not in METHODS:
        raise UsageError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    defaults, given = METHODS[name].settings, {}
    for pair in filter(str.strip, pairs.split(",")):
        key, _, value = (part.strip() for part in pair.partition("="))
        if key not in defaults:
            valid = f"its settings are {', '.join(defaults)}" if defaults else "it has none"
            raise UsageError(f"{name} has no setting {key!r}; {valid}")
        if key in given:
            raise UsageError(f"{name} is given {key} twice; keep one")
        given[key] = _PARSERS.get(key, _number)(key, value)
    return Method(name, {**defaults, **given})


def _number(key: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    lowest = 1e-9 if key == "c" else 0
    if not lowest <= number <= 1e6:
        raise UsageError(f"{key} must be a number from {lowest:g} to 1e6, not {text!r}")
    return number


def _one_of(*choices: str) -> Callable[[str, str], str]:
    def parse(key: str, text: str) -> str:
        if text not in choices:
            raise UsageError(f"{key} cannot be {text!r}; choose from {', '.join(choices)}")
        return text

    return parse


def _constraints(key: str, text: str) -> tuple[str, ...]:
    named = {_one_of(*CONSTRAINTS, "none")(key, part.strip()) for part in text.split("+")}
    return tuple(constraint for constraint in CONSTRAINTS if constraint in named)


def _spelling(value: Any) -> str:
    if isinstance(value, tuple):
        return "+".join(value) or "none"
    return str(value).removesuffix(".0")


_PARSERS: dict[str, Callable[[str, str], Any]] = {
    "features": _one_of(*FEATURE_SETS),
    "constraints": _constraints,
    "losses": _one_of("corrected", "printed"),
    "slack": _one_of("separate", "shared"),
    "graph": _one_of(*_GRAPHS),
}
