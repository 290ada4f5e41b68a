"""Digests: one summary of each group of documents, by the same selector as any other summary."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from structsum.content.document import Document
from structsum.content.summary import Reasons, Sentence, Summary, status_of
from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.model.content import ModelContent
from structsum.model.explaining import reasons_for
from structsum.model.summarizing import choose, lead_batch, sentences_of
from structsum.selection.budget import Budget


def digest_batch(
    model: ModelContent,
    documents: Sequence[Document],
    batch: Batch,
    groups: np.ndarray,
    budget: Budget,
    explain: bool = False,
) -> list[Summary]:
    """One digest for each group of the documents, which `batch` was featurized from.

    Group g is `documents[groups[g]:groups[g + 1]]`, and none is empty. A group's query is all of
    its documents' queries together.
    """
    order = _fullest_first(documents, groups)
    ordered = [documents[position] for position in order]
    members = [documents[first:stop] for first, stop in pairwise(groups)]
    queries = ["\n".join(sorted({each.query for each in group if each.query})) for group in members]
    pool = Pool(batch.take(order), groups, queries, model.language)
    choice = choose(model.scorer, model.rules, pool, budget, model.query_weight)
    picks, objective, gains = choice.picks, choice.objective, choice.gains()
    sentences = sentences_of(ordered, pool.documents, picks, gains.scores(objective))
    reasons = None
    if explain:
        reasons = reasons_for(model, ordered, pool, objective, choice.by_query, gains)
    positions = ragged.places(groups)[order][pool.documents.sentence_documents[picks.sentences]]
    matches = choice.query_matches(map(bool, queries))
    digests = []
    by_group = members, pairwise(picks.offsets), matches, choice.risks()
    for group, bounds, matched, risk in zip(*by_group, strict=True):
        own = slice(*bounds)
        cited, why = _in_reading_order(sentences[own], reasons and reasons[own], positions[own])
        digests.append(Summary(cited, status_of(cited, group), why, matched, *risk))
    return digests


def first_leads(
    documents: Sequence[Document],
    batch: Batch,
    groups: np.ndarray,
    budget: Budget,
    beside: Sequence[Summary] = (),
) -> list[Summary]:
    """The baseline of digests: LEAD's summary of each group's first document."""
    firsts = groups[:-1]
    leads = lead_batch([documents[each] for each in firsts], batch.take(firsts), budget, beside)
    return [
        replace(lead, sentences=tuple(replace(each, document=0) for each in lead.sentences))
        for lead in leads
    ]


def digest_record(digest: Summary, documents: Sequence[Document]) -> dict[str, Any]:
    """`to_dict`, with the `id` and `source` of each sentence's document."""
    record = digest.to_dict()
    for sentence in record["sentences"]:
        document = documents[sentence["document"]]
        sentence |= {"id": document.id, "source": document.source}
    return record


def _fullest_first(documents: Sequence[Document], groups: np.ndarray) -> np.ndarray:
    """(documents,) an order within each group that does not depend on the given one.

    The longest copy of a story comes first, so it is the one that counts and is quoted.
    """

    def key(position: int) -> tuple:
        each = documents[position]
        return -len(each.text), each.text, each.title or "", each.sentences or ()

    by_group = (sorted(range(first, stop), key=key) for first, stop in pairwise(groups))
    return np.array([position for group in by_group for position in group], np.int64)


def _in_reading_order(
    sentences: Sequence[Sentence], reasons: Sequence[Reasons] | None, positions: np.ndarray
) -> tuple[tuple[Sentence, ...], tuple[Reasons, ...] | None]:
    """A digest's picks with their documents, starting with the one that is quoted nearest its top.

    `positions`, of the shape (picks,), has the position of each one's document.
    """
    documents = positions.tolist()
    picks = sorted(range(len(sentences)), key=lambda pick: sentences[pick].index)
    turns = {each: turn for turn, each in enumerate(dict.fromkeys(documents[p] for p in picks))}
    picks.sort(key=lambda pick: turns[documents[pick]])
    cited = tuple(replace(sentences[pick], document=documents[pick]) for pick in picks)
    if reasons is None:
        return cited, None
    return cited, tuple(replace(reasons[pick], document=documents[pick]) for pick in picks)
