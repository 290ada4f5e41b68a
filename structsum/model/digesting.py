"""Digests: one summary of each group of documents, by the same selector as any other summary."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from structsum.core import ragged
from structsum.core.document import Document
from structsum.core.summary import Reasons, Sentence, Summary, status_of
from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.model.explaining import reasons_for
from structsum.model.parts import Parts
from structsum.model.summarizing import lead_batch, sentences_of
from structsum.selection.budget import Budget
from structsum.selection.gains import marginal_gains
from structsum.selection.pooled import pooled_candidates
from structsum.selection.selector import select_among


def digest_batch(
    model: Parts,
    documents: Sequence[Document],
    batch: Batch,
    groups: np.ndarray,
    budget: Budget,
    explain: bool = False,
) -> list[Summary]:
    """One digest for each group of the documents, which `batch` was featurized from.

    Group g is `documents[groups[g]:groups[g + 1]]`, and none is empty.
    """
    order = _fullest_first(documents, groups)
    pool, ordered = Pool(batch.take(order), groups), [documents[each] for each in order]
    objective = model.scorer.pooled_objective(pool)
    candidates = pooled_candidates(model.rules, pool, budget)
    picks, candidates = select_among(objective, model.rules, candidates, budget)
    gains = marginal_gains(objective, candidates, picks)
    sentences = sentences_of(ordered, pool.documents, picks, gains.scores(objective))
    reasons = reasons_for(model, ordered, pool, objective, gains) if explain else None
    positions = ragged.places(groups)[order][pool.documents.sentence_documents[picks.sentences]]
    digests = []
    for (first, stop), bounds in zip(pairwise(groups), pairwise(picks.offsets), strict=True):
        own = slice(*bounds)
        status = status_of(sentences[own], documents[first:stop])
        digests.append(_digest(sentences[own], reasons and reasons[own], positions[own], status))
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


def _digest(
    sentences: Sequence[Sentence],
    reasons: Sequence[Reasons] | None,
    positions: np.ndarray,
    status: str,
) -> Summary:
    """Put picks in reading order: by document, starting with the one quoted nearest its top."""
    documents = positions.tolist()
    picks = sorted(range(len(sentences)), key=lambda pick: sentences[pick].index)
    turns = {each: turn for turn, each in enumerate(dict.fromkeys(documents[p] for p in picks))}
    picks.sort(key=lambda pick: turns[documents[pick]])
    cited = tuple(replace(sentences[pick], document=documents[pick]) for pick in picks)
    if reasons is None:
        return Summary(cited, status)
    return Summary(cited, status, tuple(replace(reasons[p], document=documents[p]) for p in picks))
