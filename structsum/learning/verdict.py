"""Which model to keep and to use, by how each did on the held-out documents."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from structsum.evaluation.significance import estimate
from structsum.features.sets import families_in
from structsum.learning.validation import (
    FEWEST_TO_TELL,
    MEASURES,
    Fold,
    Validator,
    best_query_weight,
)
from structsum.model.content import HeldOut, Scores, System
from structsum.model.model import Model
from structsum.model.summarizing import lead_picks
from structsum.selection.budget import AUTO
from structsum.selection.search import Picks

FEW_REFERENCES = 30

log = logging.getLogger(__name__)


def verdict(
    validator: Validator, folds: Sequence[Fold], others: Mapping[str, Model], references: int
) -> HeldOut:
    """Choose between the learned weights and the prior, and set that beside the others.

    Args:
        validator: It scores on the folds' documents, in their order.
        folds: The held-out documents, with what was fitted without them.
        others: Models to compare with, by name.
        references: How many documents there are to learn from.
    """
    if weight := best_query_weight(validator, folds):
        log.info("the weight of a query is %g", weight)
        validator = replace(validator, query_weight=weight)

    def picks_of(system_of: Callable[[Fold], System | None]) -> list[Picks]:
        systems = [system_of(fold) for fold in folds for _ in fold.held_out]
        return validator.picks(list(filter(None, systems)))

    picks = {"learned": picks_of(lambda fold: fold.learned)}
    if all(fold.prior for fold in folds):
        picks["prior"] = picks_of(lambda fold: fold.prior)
    scores = {name: validator.scores_of(each) for name, each in picks.items()}
    kept = "learned"
    if "prior" in scores:
        gains = (scores["learned"] - scores["prior"]).mean(axis=1)
        kept = "prior" if _keeps_prior(gains, references, validator.labels) else kept

    theirs = {"lead": validator.scores_of(_lead_beside(validator, picks[kept]))} | {
        name: replace(validator, query_weight=model.content.query_weight).scores(
            model.content.system
        )
        for name, model in others.items()
        if _can_score(validator, name, model)
    }
    best_other = max(theirs, key=lambda name: theirs[name].mean())
    gain = estimate((scores[kept] - theirs[best_other]).mean(axis=1))

    def means(scores: np.ndarray) -> Scores:
        return dict(zip(MEASURES[validator.labels], scores.mean(axis=0).tolist(), strict=True))

    held_out = HeldOut(
        documents=validator.documents,
        model=means(scores[kept]),
        lead=means(theirs.pop("lead")),
        budget=str(validator.budget),
        kept=kept,
        tried={name: means(each) for name, each in scores.items()},
        others={name: means(each) for name, each in theirs.items()},
        best_other=best_other,
        gain=(gain.mean, gain.low, gain.high),
    )
    if weight:
        held_out["query_weight"] = weight
    if len(folds) > 1:
        held_out["folds"] = len(folds)
    return held_out


def _keeps_prior(gains: np.ndarray, references: int, labels: str) -> bool:
    """Whether to fall back on the prior, given each document's gain from the learned weights.

    From a hundred written references on, they gained up to 1.4 points on validation data and lost
    at most half a point. Few documents often hide that, so the prior must win by a standard error.
    From a handful of written ones they are often noise, and must win by one themselves.
    """
    error = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0
    if references < FEW_REFERENCES:
        return bool(gains.mean() <= (error if labels == "summaries" else 0))
    return bool(gains.mean() < -error * (len(gains) >= FEWEST_TO_TELL))


def _lead_beside(validator: Validator, ours: Sequence[Picks]) -> list[Picks]:
    lead = [
        lead_picks(batch.without_caches(), validator.budget, np.diff(picks.offsets))
        for batch, picks in zip(validator.batches, ours, strict=True)
    ]
    if misfits := sum(int(np.sum(np.diff(each.offsets) == 0)) for each in lead):
        log.warning(
            "no sentence fits in %s in %d of the %d held-out documents: raise the budget",
            *(validator.budget, misfits, validator.documents),
        )
    return lead


def _can_score(validator: Validator, name: str, model: Model) -> bool:
    if set(model.families) - set(families_in(validator.batches[0])):
        log.info("%s is not compared, as the documents lack the features `rich`", name)
        return False
    return validator.budget != AUTO or model.content.expects_reference


def is_too_few(held_out: HeldOut | None) -> bool:
    return held_out is None or held_out["documents"] < FEWEST_TO_TELL


def is_beaten(held_out: HeldOut) -> bool:
    """Whether another model did as well. One that needs no training wins a tie."""
    return held_out["gain"][0] <= 0


def advice(held_out: HeldOut | None) -> str:
    """Which model to use, in a sentence."""
    if held_out is None or is_too_few(held_out):
        count = held_out["documents"] if held_out else 0
        return (
            f"too few documents are held out ({count}) to tell whether this model beats LEAD or a"
            f" bundled one: that takes {FEWEST_TO_TELL}."
            " Until then, read some of its summaries beside theirs with `structsum compare`"
        )
    other, (gain, low, high) = held_out["best_other"], held_out["gain"]
    name = "LEAD" if other == "lead" else other
    low, high = (gain, gain) if low is None or high is None else (low, high)
    margin = f"{100 * abs(gain):.2f} ± {100 * (high - gain):.2f} points"
    doubt = "" if low > 0 or high < 0 else ", though that is within chance"
    if is_beaten(held_out):
        return f"use {other}: this model is no better than {name}, which leads by {margin}{doubt}"
    return f"use this model: it beats the next best, {name}, by {margin}{doubt}"
