"""From a featurized batch to its summaries: the one path of the library and of the pipelines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from structsum import ragged
from structsum.corpus.document import Document
from structsum.features.batch import Batch
from structsum.scorers import Scorer
from structsum.selection.budget import Budget
from structsum.selection.objective import WELCOME, objective
from structsum.selection.oracle import best_against_references
from structsum.selection.rules import Rules
from structsum.selection.search import Picks, search
from structsum.selection.tally import tally, values_alone
from structsum.summary import EMPTY_DOCUMENT, NOTHING_FITS, OK, Sentence, Summary

if TYPE_CHECKING:
    from structsum.model import Model


def choose(scorer: Scorer, rules: Rules, batch: Batch, budget: Budget) -> Picks:
    field = rules.candidates(batch, budget.allowance(batch))
    return search(scorer.objective(batch), field, rules.effort)


def summarize_batch(
    model: "Model",
    documents: Sequence[Document],
    batch: Batch,
    budget: Budget,
    explain: bool = False,
) -> list[Summary]:
    scorer, rules = model.parts.scorer, model.parts.method.rules
    goal, field = scorer.objective(batch), rules.candidates(batch, budget.allowance(batch))
    earned = tally(goal, field, search(goal, field, rules.effort))
    summaries = _summaries(documents, batch, earned.picks, earned.scores(goal))
    if not explain:
        return summaries
    from structsum.explaining import explanations

    reasons = explanations(model.parts, documents, batch, goal, earned)
    return [replace(each, explanation=why) for each, why in zip(summaries, reasons, strict=True)]


def score_batch(
    model: "Model", documents: Sequence[Document], batch: Batch, budget: Budget
) -> list[Summary]:
    """Every sentence with the score that it would have as the first choice, ranked by that."""
    allowance = budget.allowance(batch)
    offsets = batch.sentences.offsets
    fitting = np.minimum(allowance.costs, batch.by_sentence(allowance.limits)).astype(np.int32)
    field = Rules().candidates(batch, allowance._replace(costs=fitting))
    field.standing[:] = WELCOME
    scores = values_alone(model.parts.scorer.objective(batch), field)
    order = np.lexsort((-scores, batch.sentence_documents))
    return _summaries(documents, batch, Picks(offsets, order), scores[order])


def oracle_batch(
    documents: Sequence[Document], batch: Batch, budget: Budget, labels: str
) -> list[Summary]:
    """The best summaries that the search finds when it can see the references."""
    field = Rules().candidates(batch, budget.allowance(batch))
    if labels == "extract":
        picks = search(objective(batch.sentences.in_extract), field, Rules().effort)
    else:
        picks = best_against_references(batch, field)
    return _summaries(documents, batch, picks, np.zeros(len(picks.sentences)))


def _summaries(
    documents: Sequence[Document], batch: Batch, picks: Picks, scores: np.ndarray
) -> list[Summary]:
    order = np.argsort(picks.sentences)
    chosen, sentences = picks.sentences[order], batch.sentences
    ranks = ragged.places(picks.offsets) + 1
    columns = (
        batch.positions[chosen],
        sentences.starts[chosen],
        sentences.ends[chosen],
        scores[order],
        ranks[order],
    )
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    summaries = []
    for document, (first, stop) in zip(documents, pairwise(picks.offsets.tolist()), strict=True):
        text = document.text
        own = tuple(
            Sentence(index, start, end, text[start:end], score, rank)
            for index, start, end, score, rank in rows[first:stop]
        )
        summaries.append(
            Summary(own, OK if own else NOTHING_FITS if text.strip() else EMPTY_DOCUMENT)
        )
    return summaries
