"""From a featurized batch to its summaries: the one path of the library and of the pipelines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from structsum.core import ragged
from structsum.core.document import Document
from structsum.core.summary import EMPTY_DOCUMENT, NOTHING_FITS, OK, Sentence, Summary
from structsum.features.batch import Batch
from structsum.model.explaining import explanations
from structsum.model.parts import Parts
from structsum.scoring.scorers import LEAD, Scorer
from structsum.selection.budget import Budget
from structsum.selection.gains import marginal_gains, values_alone
from structsum.selection.objective import ELIGIBLE, build_objective
from structsum.selection.reference import oracle_picks
from structsum.selection.rules import Rules
from structsum.selection.search import Picks, search


def choose(scorer: Scorer, rules: Rules, batch: Batch, budget: Budget) -> Picks:
    """The sentences of each document's summary, without their text or scores."""
    return search(scorer.objective(batch), rules.candidates(batch, budget), rules.effort)


def summarize_batch(
    model: Parts, documents: Sequence[Document], batch: Batch, budget: Budget, explain: bool = False
) -> list[Summary]:
    """One summary for each of the documents, which `batch` was featurized from."""
    objective, candidates = model.scorer.objective(batch), model.rules.candidates(batch, budget)
    gains = marginal_gains(objective, candidates, search(objective, candidates, model.rules.effort))
    summaries = _summaries(documents, batch, gains.picks, gains.scores(objective))
    if not explain:
        return summaries
    reasons = explanations(model, documents, batch, objective, gains)
    return [replace(each, explanation=why) for each, why in zip(summaries, reasons, strict=True)]


def score_batch(
    model: Parts, documents: Sequence[Document], batch: Batch, budget: Budget
) -> list[Summary]:
    """Every sentence with the score that it would have as the first choice, ranked by that."""
    allowance = budget.allowance(batch, model.rules.full_share)
    fitting = np.minimum(allowance.costs, batch.by_sentence(allowance.limits)).astype(np.int32)
    candidates = Rules().candidates_within(batch, allowance._replace(costs=fitting))
    candidates.eligibility[:] = ELIGIBLE
    scores = values_alone(model.scorer.objective(batch), candidates)
    order = np.lexsort((-scores, batch.sentence_documents))
    return _summaries(documents, batch, Picks(batch.sentences.offsets, order), scores[order])


def lead_batch(documents: Sequence[Document], batch: Batch, budget: Budget) -> list[Summary]:
    """LEAD's summaries, to set a model's beside. Their sentences have no scores."""
    picks = choose(LEAD, Rules(), batch, budget)
    return _summaries(documents, batch, picks, np.zeros(len(picks.sentences)))


def oracle_batch(
    documents: Sequence[Document], batch: Batch, budget: Budget, labels: str
) -> list[Summary]:
    """The best summaries that the search finds when it can see the references."""
    if labels == "extract":
        objective = build_objective(batch.sentences.in_extract)
        picks = search(objective, Rules().candidates(batch, budget), Rules().effort)
    else:
        picks = oracle_picks(batch, budget)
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
