"""How often a summary cannot be read by itself, whether its risk says so, and what that costs."""

from dataclasses import replace
from itertools import pairwise

import msgspec
import numpy as np
from sklearn.metrics import roc_auc_score

import structsum
from benchmarks.commands import header, row
from benchmarks.needs import Labelled, fit, read_labelled
from benchmarks.quality.scoring import LEAD, SENTENCES, Corpora, gain, scores
from structsum import Model
from structsum.methods import parse_method
from structsum.selection.needs.bundled import needs_model

FOLDS = 5
BUDGETS = {"3 sentences": {"sentences": 3}, "80 words": {"words": 80}}
RISKS = (0, 0.2, 0.4, 0.6, 1.001)


def without_standing_alone(model: Model) -> Model:
    """The setting leaves the weights as they are, so one training serves for both."""
    method = parse_method("structsum:stand_alone=off")
    scorer = replace(model.content.scorer, penalties=method.penalties)
    return Model(replace(model.content, rules=method.rules, scorer=scorer))


def flaws(corpora: Corpora) -> None:
    """`train` is scored by cross-validation, and `validation` by the bundled model of needs."""
    general = structsum.load("general")
    train, validation = (read_labelled(corpora.folder, part) for part in ("train", "validation"))
    folds = [
        (_refitted(general, [x for at, x in enumerate(train) if at % FOLDS != k]), train[k::FOLDS])
        for k in range(FOLDS)
    ]
    systems = {
        "`general`": [*folds, (general, validation)],
        "`stand_alone=off`": [(without_standing_alone(general), train + validation)],
        "LEAD": [(LEAD, train + validation)],
    }
    header(
        "Flawed", "Budget", "`train`", "`validation`", "All", "Mean risk", "Area under the curve"
    )
    ours = []
    for name, parts in systems.items():
        for label, budget in BUDGETS.items():
            risks, is_flawed = judged = np.hstack([_judged(*part, budget) for part in parts])
            by_part = (is_flawed[: len(train)], is_flawed[len(train) :], is_flawed)
            area = f"{roc_auc_score(is_flawed, risks):.2f}"
            row(
                name,
                label,
                *(f"{each.mean():.0%}" for each in by_part),
                f"{risks.mean():.2f}",
                area,
            )
            ours += [judged] * (name == "`general`")
    risks, is_flawed = np.hstack(ours)
    print(f"\nBoth budgets of `general`: {roc_auc_score(is_flawed, risks):.2f} under the curve")
    header("Risk", "Summaries", "Mean risk", "Flawed")
    for low, high in pairwise(RISKS):
        own = (low <= risks) & (risks < high)
        row(
            f"{low} to {high:.1f}",
            own.sum(),
            f"{risks[own].mean():.2f}",
            f"{is_flawed[own].mean():.0%}",
        )


def _refitted(model: Model, corpus: list[Labelled]) -> Model:
    rules = msgspec.structs.replace(model.content.rules, needs=needs_model(fit(corpus)))
    return Model(replace(model.content, rules=rules))


def _judged(model: Model, corpus: list[Labelled], budget: dict[str, int]) -> np.ndarray:
    """(2, documents) each summary's risk, and whether it is flawed."""
    summaries = model.summarize_many([each.document for each in corpus], **budget)
    return np.transpose(
        [
            (summary.risk, labelled.is_flawed((x.start, x.end) for x in summary.sentences))
            for labelled, summary in zip(corpus, summaries, strict=True)
        ]
    )


def standing_alone(corpora: Corpora) -> None:
    on = structsum.load("general")
    header("`general`", "ROUGE-1", "Over LEAD", "With `stand_alone=off`", "`on` over `off`")
    for corpus, sentences in SENTENCES.items():
        models = on, without_standing_alone(on), LEAD
        ours, off, lead = (scores(x, corpora.test(corpus), sentences=sentences) for x in models)
        gains = gain(ours, lead), gain(off, lead), gain(ours, off)
        row(f"`{corpus}`", f"{ours[:, 0].mean():.2f}", *gains)
