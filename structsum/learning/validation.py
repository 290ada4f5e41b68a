"""Scores on the held-out documents, and the choices that rest on them."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from structsum.core.errors import CollapseError
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import rouge_scores
from structsum.evaluation.significance import SIGNIFICANCE, estimate
from structsum.features.batch import END_OF_REFERENCE, Batch
from structsum.features.sets import families_in
from structsum.kernels import ragged
from structsum.model.model import Model
from structsum.model.parts import HeldOut
from structsum.model.summarizing import choose, lead_picks
from structsum.scoring.query import QUERY_WEIGHT
from structsum.scoring.scorers import Scorer
from structsum.selection.budget import AUTO, Budget
from structsum.selection.rules import Rules
from structsum.selection.search import Picks

MEASURES = {"extract": ("extract_f1",), "summaries": ("rouge1", "rouge2")}
C_FACTORS = (1.0, 0.25, 4.0)
QUERY_WEIGHTS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
FEWEST_TO_TELL = 10  # held-out documents; with fewer, two models' order is mostly chance
FEWEST_TO_LEAVE_PRIOR = 3  # which takes 30 references; below that, learned weights are noise

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Validator:
    """Scores models on the held-out documents, at the user's budget."""

    batches: Sequence[Batch]
    rules: Rules
    budget: Budget
    labels: str
    query_weight: float = QUERY_WEIGHT

    @property
    def documents(self) -> int:
        return sum(map(len, self.batches))

    def scores(self, scorer: Scorer) -> np.ndarray:
        """(documents, measures) the F scores that `MEASURES` names."""
        return self._scores_of(self._picks(scorer, self.rules))

    def best_query_weight(self, scorer: Scorer) -> float | None:
        """This one's, unless another is clearly better; None if too few queries match to tell."""
        marked = (ragged.sums(b.vocabulary.in_query, b.vocabulary.offsets) for b in self.batches)
        asked = [b.take(np.flatnonzero(n)) for b, n in zip(self.batches, marked, strict=True)]
        validator = replace(self, batches=list(filter(len, asked)))
        if validator.documents < FEWEST_TO_TELL:
            if validator.documents:
                log.info(
                    "too few held-out queries (%d) to choose their weight on", validator.documents
                )
            return None
        scores = {
            weight: replace(validator, query_weight=weight).scores(scorer).mean(axis=1)
            for weight in dict.fromkeys((self.query_weight, *QUERY_WEIGHTS))
        }
        return _first_unless_beaten(scores)

    def verdict(
        self, learned: Scorer, prior: Scorer | None, others: Mapping[str, Model]
    ) -> HeldOut:
        """Choose between the learned weights and the prior, and set that beside the others."""
        tried = {"learned": learned} | ({"prior": prior} if prior else {})
        picks = {name: self._picks(scorer, self.rules) for name, scorer in tried.items()}
        scores = {name: self._scores_of(each) for name, each in picks.items()}
        is_prior_kept = prior and _keeps_prior((scores["learned"] - scores["prior"]).mean(axis=1))
        kept = "prior" if is_prior_kept else "learned"

        lead = [
            lead_picks(batch.bare(), self.budget, np.diff(ours.offsets))
            for batch, ours in zip(self.batches, picks[kept], strict=True)
        ]
        if misfits := sum(int(np.sum(np.diff(each.offsets) == 0)) for each in lead):
            log.warning(
                "no sentence fits in %s in %d of the %d held-out documents: raise the budget",
                *(self.budget, misfits, self.documents),
            )
        theirs = {"lead": self._scores_of(lead)} | {
            name: self._scores_of(self._picks_of(model))
            for name, model in others.items()
            if self._can_score(name, model)
        }
        best_other = max(theirs, key=lambda name: theirs[name].mean())
        gain = estimate((scores[kept] - theirs[best_other]).mean(axis=1))
        return HeldOut(
            documents=self.documents,
            model=self._means(scores[kept]),
            lead=self._means(theirs.pop("lead")),
            budget=str(self.budget),
            kept=kept,
            tried={name: self._means(each) for name, each in scores.items()},
            others={name: self._means(each) for name, each in theirs.items()},
            best_other=best_other,
            gain=(gain.mean, gain.low, gain.high),
        )

    def _can_score(self, name: str, model: Model) -> bool:
        if set(model.families) - set(families_in(self.batches[0])):
            log.info("%s is not compared, as the documents lack the features `rich`", name)
            return False
        return self.budget != AUTO or model.parts.expects_reference

    def _picks(self, scorer: Scorer, rules: Rules) -> list[Picks]:
        batches = map(Batch.bare, self.batches)
        return [choose(scorer, rules, b, self.budget, self.query_weight).picks for b in batches]

    def _picks_of(self, model: Model) -> list[Picks]:
        parts = model.parts
        return replace(self, query_weight=parts.query_weight)._picks(parts.scorer, parts.rules)

    def _scores_of(self, picks: Sequence[Picks]) -> np.ndarray:
        score = _extract_f1 if self.labels == "extract" else _rouge
        return np.concatenate([*map(score, map(Batch.bare, self.batches), picks)])

    def _means(self, scores: np.ndarray) -> dict[str, float]:
        return dict(zip(MEASURES[self.labels], scores.mean(axis=0).tolist(), strict=True))


def _keeps_prior(gains: np.ndarray) -> bool:
    """Whether to fall back on the prior, given each document's gain from the learned weights.

    From a hundred references on, they gained up to 1.4 points on validation data and lost at most
    half a point. A few held-out documents often hide that, so the prior must then win by more
    than a standard error.
    """
    if len(gains) < FEWEST_TO_LEAVE_PRIOR:
        return True
    error = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) >= FEWEST_TO_TELL else 0
    return bool(gains.mean() < -error)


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
            f" bundled one: that takes {FEWEST_TO_TELL}, or {10 * FEWEST_TO_TELL} references."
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


def choose_factor(scores_at: Callable[[float], np.ndarray]) -> float:
    """What to multiply the first c by: 1, unless another is clearly better or 1 collapses."""
    scores = {}
    for factor in C_FACTORS:
        try:
            scores[factor] = scores_at(factor).mean(axis=1)
        except CollapseError:
            log.info("c × %g learns nothing, and is ruled out", factor)
    if not scores:
        return 1.0  # the whole corpus may do better than its sample; if not, that fit says so
    return _first_unless_beaten(scores)


def _first_unless_beaten(scores: Mapping[float, np.ndarray]) -> float:
    """The first setting, or the best if that is significantly better. Scores are by document."""
    first, best = next(iter(scores)), max(scores, key=lambda setting: scores[setting].mean())
    p_value = estimate(scores[best] - scores[first]).p_value
    return best if p_value is not None and p_value < SIGNIFICANCE else first


def _extract_f1(batch: Batch, picks: Picks) -> np.ndarray:
    extracts = Picks.of(batch.sentences.in_extract, batch.sentences.offsets)
    return extract_scores(_lists(picks), _lists(extracts))[:, 2:]


def _rouge(batch: Batch, picks: Picks) -> np.ndarray:
    """A batch has no text, so each term's number is written out as a word."""
    terms, offsets = batch.words.terms, batch.token_offsets
    candidates = [
        " ".join(_spelled(terms[offsets[s] : offsets[s + 1]]) for s in sorted(sentences))
        for sentences in _lists(picks)
    ]
    references = [
        _spelled(batch.references.terms[start:stop]).split("\n")[:-1]
        for start, stop in pairwise(batch.references.offsets)
    ]
    return rouge_scores(candidates, references, measures=MEASURES["summaries"], stem=False)[:, :, 2]


def _spelled(terms: np.ndarray) -> str:
    return " ".join("\n" if term == END_OF_REFERENCE else str(term + 1) for term in terms.tolist())


def _lists(picks: Picks) -> list[list[int]]:
    return [picks.sentences[start:stop].tolist() for start, stop in pairwise(picks.offsets)]
