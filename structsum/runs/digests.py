"""Score one batch of digests: beside the lead of each group's first document, and the oracle."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from structsum.content.document import Document
from structsum.content.summary import Summary
from structsum.features.batch import Batch
from structsum.features.featurizer import featurize
from structsum.model.digesting import first_leads
from structsum.model.summarizing import oracle_batch
from structsum.runs.assessment import Evaluator, Rouge, Systems
from structsum.runs.samples import draw_digest_samples
from structsum.runs.totals import RunTotals


def cover_of(name: str, members: Sequence[Document]) -> Document:
    """What stands for a group in a record and a report: all but its text.

    It has its documents' references as alternatives, and each field on which they all agree.
    """
    first = members[0]
    return Document(
        "",
        id=name,
        source=first.source,
        summaries=list(dict.fromkeys(text for each in members for text in each.summaries)),
        title=_shared([each.title for each in members]),
        theme=_shared([each.theme for each in members]),
        kept={field: _shared([each.kept.get(field) for each in members]) for field in first.kept},
    )


def assess_digests(
    evaluator: Evaluator,
    covers: Sequence[Document],
    documents: Sequence[Document],
    batch: Batch,
    offsets: np.ndarray,
    digests: Sequence[Summary],
) -> tuple[RunTotals, dict[int, Rouge]]:
    """`Evaluator.assess` for digests. Group g is `documents[offsets[g]:offsets[g + 1]]`."""

    def baselines(rows: list[int], labels: str) -> Systems:
        leads = first_leads(documents, batch, offsets, evaluator.budget, beside=digests)
        joined = [
            Document(
                sentences=_sentences(documents, batch, range(offsets[row], offsets[row + 1])),
                summaries=covers[row].summaries,
            )
            for row in rows
        ]
        featurized = featurize(joined, (), evaluator.language)
        oracles = oracle_batch(joined, featurized, evaluator.budget, labels)
        return {"lead": [leads[row] for row in rows], "oracle": oracles}

    totals, rouge = evaluator.beside(baselines, covers, digests)
    members = [documents[first:stop] for first, stop in pairwise(offsets)]
    samples = draw_digest_samples(covers, members, digests, evaluator.samples)
    own = RunTotals(digests=len(digests), samples=samples, most_samples=evaluator.samples)
    return RunTotals.of_documents(documents, batch) + totals + own, rouge


def _sentences(documents: Sequence[Document], batch: Batch, indices: range) -> list[str]:
    spans = batch.sentences
    return [
        documents[index].text[spans.starts[row] : spans.ends[row]]
        for index in indices
        for row in range(spans.offsets[index], spans.offsets[index + 1])
    ]


def _shared(values: Sequence[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None
