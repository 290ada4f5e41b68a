"""From a featurized batch to its summaries: the one path of the library and of the pipelines."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.content.summary import Sentence, Summary, status_of
from structsum.core.folding import folded
from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.model.content import ModelContent
from structsum.model.explaining import explanations
from structsum.scoring.query import QUERY_WEIGHT, query_scores
from structsum.scoring.scorers import LEAD, Scorer
from structsum.selection.budget import AUTO, GOLD, Allowance, Budget
from structsum.selection.for_readers import terms_for_readers
from structsum.selection.gains import Gains, marginal_gains, values_alone
from structsum.selection.needs.bundled import NEEDS
from structsum.selection.needs.model import CostedNeeds, Risk
from structsum.selection.objective import ELIGIBLE, Candidates, Objective, build_objective
from structsum.selection.oracle import oracle_picks
from structsum.selection.pooled import pooled_candidates
from structsum.selection.rules import Rules
from structsum.selection.search import Picks, search
from structsum.selection.selector import select, select_among
from structsum.text.blocks import Blocks


class Choice(NamedTuple):
    """What the selector chose, and by what."""

    picks: Picks
    candidates: Candidates
    objective: Objective
    by_query: np.ndarray  # (sentences,) the query's part of the objective's scores
    needs: CostedNeeds

    def gains(self) -> Gains:
        return marginal_gains(self.objective, self.candidates, self.picks)

    def risks(self) -> list[Risk]:
        return self.needs.risks(*self.picks)

    def query_matches(self, asked: Iterable[bool]) -> list[bool | None]:
        """Each summary's `query_matched`, given whether it had a query."""
        totals = ragged.sums(self.by_query, self.candidates.offsets).tolist()
        return [total > 0 if had else None for total, had in zip(totals, asked, strict=True)]


def choose(
    scorer: Scorer,
    rules: Rules,
    scored: Batch | Pool,
    budget: Budget,
    query_weight: float = QUERY_WEIGHT,
) -> Choice:
    """Choose the sentences of each document's summary or, from a pool, of each group's digest."""
    batch = scored.documents if isinstance(scored, Pool) else scored
    needs = (rules.needs or NEEDS).needs_of(batch)
    if isinstance(scored, Pool):
        candidates = pooled_candidates(rules, scored, budget, needs)
        terms = terms_for_readers(rules, scored, needs, candidates, budget, scorer.rouge_unit)
        objective = scorer.pooled_objective(scored, terms)
    else:
        candidates = rules.candidates(scored, budget, needs)
        terms = terms_for_readers(rules, scored, needs, candidates, budget, scorer.rouge_unit)
        objective = scorer.objective(scored, terms)
    by_query = query_scores(objective, candidates, scored, budget, query_weight)
    objective = objective._replace(scores=objective.scores + by_query)
    selection = select_among(objective, rules, candidates, budget, answers=by_query > 0)
    return Choice(*selection, objective, by_query, needs)


def lead_picks(batch: Batch, budget: Budget, sizes: np.ndarray) -> Picks:
    """LEAD's sentences, whatever the query. Under `auto` it takes as many as `sizes` says."""
    if budget != AUTO:
        return select(LEAD.objective(batch), Rules(), batch, budget).picks
    assert len(sizes) == len(batch)
    candidates = Rules().candidates_within(batch, Allowance.of_sentences(batch, sizes))
    return search(LEAD.objective(batch), candidates, Rules().effort)


def summarize_batch(
    model: ModelContent,
    documents: Sequence[Document],
    batch: Batch,
    budget: Budget,
    explain: bool = False,
) -> list[Summary]:
    """One summary for each of the documents, which `batch` was featurized from."""
    choice = choose(model.scorer, model.rules, batch, budget, model.query_weight)
    objective, gains = choice.objective, choice.gains()
    asked = [document.query is not None for document in documents]
    matched = choice.query_matches(asked) if any(asked) else []
    scores = gains.scores(objective)
    summaries = _summaries(documents, batch, gains.picks, scores, matched, choice.risks())
    if not explain:
        return summaries
    reasons = explanations(model, documents, batch, objective, choice.by_query, gains)
    return [replace(each, explanation=why) for each, why in zip(summaries, reasons, strict=True)]


def score_batch(
    model: ModelContent, documents: Sequence[Document], batch: Batch, budget: Budget
) -> list[Summary]:
    """Every sentence with the score that it would have as the first choice, ranked by that."""
    choice = choose(model.scorer, model.rules, batch, budget, model.query_weight)
    objective, allowance = choice.objective, choice.candidates.allowance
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
    chosen, (offsets, starts, ends, *_) = picks.sentences, batch.sentences
    blocks, own = batch.blocks, batch.sentence_blocks[chosen]
    columns = (
        *(chosen, offsets[1:].searchsorted(chosen, "right"), starts[chosen], ends[chosen], scores),
        *(batch.sections[chosen], blocks.pages[own], blocks.speakers[own], blocks.times[own]),
    )
    bounds, firsts = pairwise(picks.offsets.tolist()), offsets.tolist()
    ranks = [rank for first, stop in bounds for rank in range(1, stop - first + 1)]
    return [
        Sentence(
            sentence - firsts[row],
            start,
            end,
            documents[row].text[start:end],
            score,
            rank,
            None,
            None if heading < 0 else _text_of(documents[row], blocks, heading),
            page or None,
            speaker,
            None if math.isnan(time) else time,
        )
        for rank, sentence, row, start, end, score, heading, page, speaker, time in zip(
            ranks, *[column.tolist() for column in columns], strict=True
        )
    ]


def _text_of(document: Document, blocks: Blocks, block: int) -> str | None:
    return folded(document.text[blocks.starts[block] : blocks.ends[block]]) or None


def _summaries(
    documents: Sequence[Document],
    batch: Batch,
    picks: Picks,
    scores: np.ndarray,
    query_matches: Iterable[bool | None] = (),
    risks: Iterable[Risk] = (),
) -> list[Summary]:
    sentences, summaries = sentences_of(documents, batch, picks, scores), []
    bounds = pairwise(picks.offsets.tolist())
    for document, (first, stop), matched, risk in zip_longest(
        documents, bounds, query_matches, risks
    ):
        own = tuple(sorted(sentences[first:stop], key=attrgetter("index")))
        summaries.append(Summary(own, status_of(own, [document]), None, matched, *risk or ()))
    return summaries
