"""Assess one batch of digests, beside the lead of each group's first document and the oracle."""

from collections.abc import Sequence
from dataclasses import replace

from structsum.content.document import Document
from structsum.content.summary import Summary
from structsum.evaluation.subjects import Group
from structsum.features.batch import Batch
from structsum.features.featurizer import featurize
from structsum.kernels import ragged
from structsum.model.digesting import first_leads
from structsum.model.summarizing import lead_batch, oracle_batch
from structsum.runs.assessment import Assessor, Rouge, SummariesBySystem
from structsum.runs.samples import draw_digest_samples
from structsum.runs.totals import RunTotals


def assess_digests(
    assessor: Assessor, groups: Sequence[Group], batch: Batch, digests: Sequence[Summary]
) -> tuple[RunTotals, dict[int, Rouge]]:
    """`Assessor.assess` for digests. `batch` was featurized from each group's documents in turn."""
    documents = [document for group in groups for document in group.documents]
    offsets = ragged.offsets_of([len(group.documents) for group in groups])

    def baselines(rows: list[int], labels: str) -> SummariesBySystem:
        members = [range(offsets[row], offsets[row + 1]) for row in rows]
        joined = [
            Document(sentences=_sentences(documents, batch, own), summaries=groups[row].summaries)
            for row, own in zip(rows, members, strict=True)
        ]
        featurized = featurize(joined, (), assessor.evaluator.language)
        # Each sentence is now a block. It keeps its speaker, whose name the budget counts.
        apart = batch.take([index for own in members for index in own])
        blocks = featurized.blocks._replace(speakers=apart.blocks.speakers[apart.sentence_blocks])
        featurized, budget = replace(featurized, blocks=blocks), assessor.budget
        if budget.unit == "ratio":  # of all the documents, which may be more than the first has
            leads = lead_batch(joined, featurized, budget)
        else:
            firsts = first_leads(documents, batch, offsets, budget, beside=digests)
            leads = [firsts[row] for row in rows]
        return {"lead": leads, "oracle": oracle_batch(joined, featurized, budget, labels)}

    totals, rouge = assessor.beside(baselines, groups, digests)
    samples = draw_digest_samples(groups, digests, assessor.samples)
    own = RunTotals(digests=len(digests), samples=samples, most_samples=assessor.samples)
    return RunTotals.of_documents(documents, batch) + totals + own, rouge


def _sentences(documents: Sequence[Document], batch: Batch, indices: range) -> list[str]:
    spans = batch.sentences
    return [
        documents[index].text[spans.starts[row] : spans.ends[row]]
        for index in indices
        for row in range(spans.offsets[index], spans.offsets[index + 1])
    ]
