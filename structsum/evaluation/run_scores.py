"""Score one batch of a run's summaries, beside LEAD's and the oracle's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from structsum.core.document import Document
from structsum.core.summary import Summary
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import Score, has_unsplit_sentences, rouge_scores
from structsum.evaluation.run_samples import draw_samples
from structsum.evaluation.run_totals import RunTotals
from structsum.evaluation.significance import Moments
from structsum.features.batch import Batch
from structsum.model.summarizing import lead_batch, oracle_batch
from structsum.selection.budget import Budget
from structsum.text.spans import count_words

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum")

Rouge = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Scoring:
    budget: Budget
    labels: tuple[str, ...]  # a document is scored against the first of these that it has
    stem: bool
    split_summaries: bool
    samples: int

    def assess(
        self, documents: Sequence[Document], batch: Batch, summaries: Sequence[Summary]
    ) -> tuple[RunTotals, dict[int, Rouge]]:
        """The batch's tally, and the ROUGE of each document with references, by its index."""
        totals = RunTotals(
            written=len(documents),
            statuses=dict(Counter(summary.status for summary in summaries)),
            lengths={name: Moments.of(values) for name, values in _lengths(summaries).items()},
            samples=draw_samples(documents, summaries, self.samples),
            most_samples=self.samples,
        )
        rouge: dict[int, Rouge] = {}
        kinds = [next((k for k in self.labels if getattr(d, k)), None) for d in documents]
        for labels in self.labels:
            if rows := [row for row, kind in enumerate(kinds) if kind == labels]:
                part, scores = self._compare(
                    [documents[row] for row in rows],
                    batch if len(rows) == len(batch) else batch.take(rows),
                    [summaries[row] for row in rows],
                    labels,
                )
                totals += part
                rouge.update(zip(rows, map(_by_measure, scores.tolist()), strict=True))
        return totals, rouge

    def _compare(
        self, documents: list[Document], batch: Batch, summaries: list[Summary], labels: str
    ) -> tuple[RunTotals, np.ndarray]:
        systems = {
            "model": summaries,
            "lead": lead_batch(documents, batch, self.budget),
            "oracle": oracle_batch(documents, batch, self.budget, labels),
        }
        references = [_references(document, labels) for document in documents]
        rouge = rouge_scores(
            [summary.text for chosen in systems.values() for summary in chosen],
            references * len(systems),
            measures=MEASURES,
            stem=self.stem,
            split_summaries=self.split_summaries,
        ).reshape(len(systems), len(documents), len(MEASURES), -1)

        values = {}
        for (system, chosen), scores in zip(systems.items(), rouge, strict=True):
            values[system] = dict(zip(MEASURES, scores[:, :, -1].T, strict=True))
            if labels == "extract":
                values[system]["extract_f1"] = _extract_f1(documents, chosen)
        values["gain"] = {
            name: ours - values["lead"][name] for name, ours in values["model"].items()
        }
        for system, chosen in systems.items():
            values[system] |= _lengths(chosen)

        may_be_unsplit = labels == "summaries" and not self.split_summaries
        totals = RunTotals(
            labels={labels: len(documents)},
            unsplit_references=_count_unsplit(documents) if may_be_unsplit else 0,
            scores={
                system: {name: Moments.of(column) for name, column in columns.items()}
                for system, columns in values.items()
            },
        )
        return totals, rouge[0]


def _references(document: Document, labels: str) -> Sequence[str]:
    if labels == "summaries":
        return document.summaries
    assert document.sentences
    assert document.extract
    return ["\n".join(" ".join(document.sentences[index].split()) for index in document.extract)]


def _extract_f1(documents: Sequence[Document], summaries: Sequence[Summary]) -> np.ndarray:
    chosen = [[sentence.index for sentence in summary.sentences] for summary in summaries]
    return extract_scores(chosen, [document.extract or () for document in documents])[:, -1]


def _lengths(summaries: Sequence[Summary]) -> dict[str, np.ndarray]:
    return {
        "sentences": np.array([len(summary.sentences) for summary in summaries]),
        "words": count_words([summary.text for summary in summaries]),
    }


def _count_unsplit(documents: Sequence[Document]) -> int:
    return int(has_unsplit_sentences([document.summaries[0] for document in documents]).sum())


def _by_measure(scores: list[list[float]]) -> Rouge:
    return {
        measure: dict(zip(Score._fields, score, strict=True))
        for measure, score in zip(MEASURES, scores, strict=True)
    }
