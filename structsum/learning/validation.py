"""Scores on held-out documents, and the settings that they choose."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from structsum.core.errors import CollapseError
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import rouge_scores
from structsum.evaluation.significance import SIGNIFICANCE, estimate
from structsum.features.batch import END_OF_REFERENCE, Batch
from structsum.kernels import ragged
from structsum.model.content import System
from structsum.model.summarizing import choose
from structsum.scoring.query import QUERY_WEIGHT
from structsum.selection.budget import Budget
from structsum.selection.search import Picks

MEASURES = {"extract": ("extract_f1",), "summaries": ("rouge1", "rouge2")}
C_FACTORS = (1.0, 0.25, 4.0)
QUERY_WEIGHTS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
FEWEST_TO_TELL = 10  # held-out documents; with fewer, two models' order is mostly chance

log = logging.getLogger(__name__)


class Fold(NamedTuple):
    """Some held-out documents, and what was fitted without them."""

    held_out: Sequence[Batch]
    learned: System
    prior: System | None


@dataclass(frozen=True)
class Validator:
    """Scores systems on held-out documents, at the user's budget."""

    batches: Sequence[Batch]
    budget: Budget
    labels: str
    query_weight: float = QUERY_WEIGHT

    @property
    def documents(self) -> int:
        return sum(map(len, self.batches))

    def scores(self, system: System) -> np.ndarray:
        """(documents, measures) the F scores that `MEASURES` names."""
        return self.scores_of(self.picks([system] * len(self.batches)))

    def picks(self, systems: Sequence[System]) -> list[Picks]:
        """The summaries of each batch, by a system of its own."""
        return [
            choose(
                system.scorer, system.rules, batch.without_caches(), self.budget, self.query_weight
            ).picks
            for system, batch in zip(systems, self.batches, strict=True)
        ]

    def scores_of(self, picks: Sequence[Picks]) -> np.ndarray:
        """(documents, measures) the F scores of each batch's summaries."""
        score = _extract_f1 if self.labels == "extract" else _rouge
        return np.concatenate([*map(score, map(Batch.without_caches, self.batches), picks)])


def best_query_weight(validator: Validator, folds: Sequence[Fold]) -> float | None:
    """The validator's, unless another is clearly better; None if too few queries match to tell."""
    asked, systems = [], []
    for fold in folds:
        for batch in fold.held_out:
            marked = ragged.sums(batch.vocabulary.in_query, batch.vocabulary.offsets)
            if marked.any():
                asked.append(batch.take(np.flatnonzero(marked)))
                systems.append(fold.learned)
    validator = replace(validator, batches=asked)
    if (count := validator.documents) < FEWEST_TO_TELL:
        if count:
            log.info("too few held-out queries (%d) to choose their weight on", count)
        return None
    scores = {
        weight: validator.scores_of(replace(validator, query_weight=weight).picks(systems)).mean(1)
        for weight in dict.fromkeys((validator.query_weight, *QUERY_WEIGHTS))
    }
    return _first_unless_beaten(scores)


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
