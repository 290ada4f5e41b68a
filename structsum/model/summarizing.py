"""From a featurized batch to its summaries: the one path of the library and of the pipelines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from structsum.core import ragged
from structsum.core.document import Document
from structsum.core.summary import Sentence, Summary, status_of
from structsum.features.batch import Batch
from structsum.model.explaining import explanations
from structsum.model.parts import Parts
from structsum.scoring.scorers import LEAD, Scorer
from structsum.selection.budget import AUTO, GOLD, Allowance, Budget
from structsum.selection.gains import marginal_gains, values_alone
from structsum.selection.objective import ELIGIBLE, build_objective
from structsum.selection.reference import oracle_picks
from structsum.selection.rules import Rules
from structsum.selection.search import Picks, search
from structsum.selection.selector import select


def choose(scorer: Scorer, rules: Rules, batch: Batch, budget: Budget) -> Picks:
    """The sentences of each document's summary, without their text or scores."""
    return select(scorer.objective(batch), rules, batch, budget).picks


def lead_picks(batch: Batch, budget: Budget, sizes: np.ndarray) -> Picks:
    """LEAD's sentences. Under `auto` it takes as many as a model did, which `sizes` says."""
    if budget != AUTO:
        return choose(LEAD, Rules(), batch, budget)
    assert len(sizes) == len(batch)
    candidates = Rules().candidates_within(batch, Allowance.of_sentences(batch, sizes))
    return search(LEAD.objective(batch), candidates, Rules().effort)


def summarize_batch(
    model: Parts, documents: Sequence[Document], batch: Batch, budget: Budget, explain: bool = False
) -> list[Summary]:
    """One summary for each of the documents, which `batch` was featurized from."""
    objective = model.scorer.objective(batch)
    picks, candidates = select(objective, model.rules, batch, budget)
    gains = marginal_gains(objective, candidates, picks)
    summaries = _summaries(documents, batch, gains.picks, gains.scores(objective))
    if not explain:
        return summaries
    reasons = explanations(model, documents, batch, objective, gains)
    return [replace(each, explanation=why) for each, why in zip(summaries, reasons, strict=True)]


def score_batch(
    model: Parts, documents: Sequence[Document], batch: Batch, budget: Budget
) -> list[Summary]:
    """Every sentence with the score that it would have as the first choice, ranked by that."""
    objective = model.scorer.objective(batch)
    allowance = select(objective, model.rules, batch, budget).candidates.allowance
    fitting = np.minimum(allowance.costs, batch.by_sentence(allowance.limits)).astype(np.int32)
    candidates = Rules().candidates_within(batch, allowance._replace(costs=fitting))
    candidates.eligibility[:] = ELIGIBLE
    scores = values_alone(objective, candidates)
    order = np.lexsort((-scores, batch.sentence_documents))
    return _summaries(documents, batch, Picks(batch.sentences.offsets, order), scores[order])


def lead_batch(
    documents: Sequence[Document], batch: Batch, budget: Budget, beside: Sequence[Summary] = ()
) -> list[Summary]:
    """LEAD's summaries, to set `beside` a model's. Their sentences have no scores."""
    picks = lead_picks(batch, budget, np.array([len(each.sentences) for each in beside], np.int64))
    return _summaries(documents, batch, picks, np.zeros(len(picks.sentences)))


def oracle_batch(
    documents: Sequence[Document], batch: Batch, budget: Budget, labels: str
) -> list[Summary]:
    """The best summaries that the search finds when it can see the references."""
    if labels == "extract":
        objective = build_objective(batch.sentences.in_extract)
        picks = select(objective, Rules(), batch, GOLD if budget == AUTO else budget).picks
    else:
        picks = oracle_picks(batch, budget)
    return _summaries(documents, batch, picks, np.zeros(len(picks.sentences)))


def sentences_of(
    documents: Sequence[Document], batch: Batch, picks: Picks, scores: np.ndarray
) -> list[Sentence]:
    """The picks with their text, in order of choice. `scores` has the shape (picks,)."""
    chosen = picks.sentences
    columns = (
        batch.sentence_documents[chosen],
        batch.positions[chosen],
        batch.sentences.starts[chosen],
        batch.sentences.ends[chosen],
        scores,
        ragged.places(picks.offsets) + 1,
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [
        Sentence(index, start, end, documents[document].text[start:end], score, rank)
        for document, index, start, end, score, rank in rows
    ]


def _summaries(
    documents: Sequence[Document], batch: Batch, picks: Picks, scores: np.ndarray
) -> list[Summary]:
    sentences = sentences_of(documents, batch, picks, scores)
    sentences = [sentences[pick] for pick in np.argsort(picks.sentences).tolist()]
    summaries = []
    for document, (first, stop) in zip(documents, pairwise(picks.offsets.tolist()), strict=True):
        own = tuple(sentences[first:stop])
        summaries.append(Summary(own, status_of(own, [document])))
    return summaries
