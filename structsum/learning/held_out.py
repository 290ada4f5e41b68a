"""Scores on the held-out documents, and the choice of c that rests on them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from structsum.core.errors import CollapseError
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import rouge_scores
from structsum.evaluation.significance import SIGNIFICANCE, estimate
from structsum.features.batch import END_OF_REFERENCE, Batch
from structsum.model.parts import HeldOut
from structsum.model.summarizing import choose
from structsum.scoring.scorers import LEAD, Scorer
from structsum.selection.budget import Budget
from structsum.selection.rules import Rules
from structsum.selection.search import Picks

MEASURES = {"extract": ("extract_f1",), "summaries": ("rouge1", "rouge2")}
C_FACTORS = (1.0, 0.25, 4.0)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judge:
    """Scores models on the held-out documents, at the user's budget."""

    batches: Sequence[Batch]
    rules: Rules
    budget: Budget
    labels: str

    @property
    def documents(self) -> int:
        return sum(map(len, self.batches))

    def scores(self, scorer: Scorer) -> np.ndarray:
        """(documents, measures) the F scores that `MEASURES` names."""
        score = _extract_f1 if self.labels == "extract" else _rouge
        batches = map(Batch.bare, self.batches)
        return np.concatenate(
            [score(b, choose(scorer, self.rules, b, self.budget)) for b in batches]
        )

    def verdict(self, scorer: Scorer) -> HeldOut:
        ours = self.scores(scorer).mean(axis=0)
        lead = replace(self, rules=Rules()).scores(LEAD).mean(axis=0)
        if misfits := sum(map(self._misfits, self.batches)):
            log.warning(
                "no sentence fits in %s in %d of the %d held-out documents: raise the budget",
                *(self.budget, misfits, self.documents),
            )
        if ours.mean() <= lead.mean():
            log.warning(
                "the model is no better than LEAD on the %d held-out documents:"
                " give it more references, or use the model `lead`",
                self.documents,
            )
        named = [dict(zip(MEASURES[self.labels], x.tolist(), strict=True)) for x in (ours, lead)]
        return HeldOut(documents=self.documents, model=named[0], lead=named[1])

    def _misfits(self, batch: Batch) -> int:
        picks = choose(LEAD, Rules(), batch.bare(), self.budget)
        return int(np.sum(np.diff(picks.offsets) == 0))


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
    first, best = next(iter(scores)), max(scores, key=lambda factor: scores[factor].mean())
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
