"""Assess one batch of summaries: a run's beside LEAD's and the oracle's, or several models'."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.content.summary import Summary
from structsum.evaluation.evaluator import Evaluator, references_of
from structsum.evaluation.groups import Values, scores_by_group, scores_of
from structsum.evaluation.rouge import Score, tokenize_sentences
from structsum.evaluation.significance import Moments
from structsum.evaluation.subjects import Subject
from structsum.features.batch import Batch
from structsum.model.summarizing import lead_batch, oracle_batch
from structsum.runs.risks import RiskTotals
from structsum.runs.samples import draw_samples
from structsum.runs.totals import RunTotals
from structsum.selection.budget import Budget
from structsum.text.spans import count_words

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum")  # ROUGE-W would take too long
PLACES = ("section", "page", "speaker", "time")  # of a sentence
# ROUGE-L compares each word of a summary with each of its references'. This allows 5,000 of both.
MOST_WORD_PAIRS = 25_000_000

Rouge = dict[str, dict[str, float]]  # by measure, then precision, recall and fmeasure
SummariesBySystem = Mapping[str, Sequence[Summary]]  # by name, one summary a document


class Scored(NamedTuple):
    totals: RunTotals
    rows: list[int]  # of the documents that were not too long to score
    rouge: np.ndarray  # (systems, rows, MEASURES, 3) precision, recall and F


@dataclass(frozen=True)
class Assessor:
    """What a run sets its summaries beside, and what it keeps of them for the report."""

    evaluator: Evaluator
    budget: Budget
    labels: tuple[str, ...]  # a document is scored against the first of these that it has
    samples: int = 0
    report_by: str | None = None

    def assess(
        self, documents: Sequence[Document], batch: Batch, summaries: Sequence[Summary]
    ) -> tuple[RunTotals, dict[int, Rouge]]:
        """The batch's totals, and the ROUGE of each document that was scored, by its index."""

        def baselines(rows: list[int], labels: str) -> SummariesBySystem:
            labelled, ours = [documents[row] for row in rows], [summaries[row] for row in rows]
            featurized = batch if len(rows) == len(batch) else batch.take(rows)
            return {
                "lead": lead_batch(labelled, featurized, self.budget, beside=ours),
                "oracle": oracle_batch(labelled, featurized, self.budget, labels),
            }

        totals, rouge = self.beside(baselines, documents, summaries)
        samples = draw_samples(documents, summaries, self.samples)
        drawn = RunTotals(samples=samples, most_samples=self.samples)
        return RunTotals.of_documents(documents, batch) + totals + drawn, rouge

    def beside(
        self,
        baselines: Callable[[list[int], str], SummariesBySystem],
        documents: Sequence[Subject],
        summaries: Sequence[Summary],
    ) -> tuple[RunTotals, dict[int, Rouge]]:
        """The part of `assess` that measures the summaries, and needs no document's text.

        Args:
            baselines: Gives `lead` and `oracle` for some rows, and their kind of reference.
            documents: Or groups, with any references.
            summaries: One for each.
        """
        lengths = lengths_of(summaries)
        totals = RunTotals(
            statuses=dict(Counter(summary.status for summary in summaries)),
            risks=RiskTotals.of(summaries),
            optional_fields=_optional_fields(documents, summaries),
            queries=sum(summary.query_matched is not None for summary in summaries),
            unmatched_queries=sum(summary.query_matched is False for summary in summaries),
            lengths={unit: Moments.of(values) for unit, values in lengths.items()},
            groups=scores_by_group(documents, self.report_by, {"model": lengths}),
        )
        rouge: dict[int, Rouge] = {}
        for labels, rows in self.rows_by_labels(documents):
            labelled = [documents[row] for row in rows]
            systems = {"model": [summaries[row] for row in rows], **baselines(rows, labels)}
            scored = self.score(labelled, labels, systems, {"gain": ("model", "lead")})
            sizes = {name: lengths_of(own) for name, own in at_rows(systems, scored.rows).items()}
            totals += scored.totals + RunTotals(scores=scores_of(sizes))
            for row, scores in zip(scored.rows, scored.rouge[0].tolist(), strict=True):
                rouge[rows[row]] = _by_measure(scores)
        return totals, rouge

    def rows_by_labels(self, documents: Sequence[Subject]) -> Iterator[tuple[str, list[int]]]:
        """Each kind of reference, with the indices of the documents to score against it."""
        kinds = [next((k for k in self.labels if getattr(d, k)), None) for d in documents]
        for labels in self.labels:
            if rows := [row for row, kind in enumerate(kinds) if kind == labels]:
                yield labels, rows

    def score(
        self,
        documents: Sequence[Subject],
        labels: str,
        systems: SummariesBySystem,
        gains: Mapping[str, tuple[str, str]],
    ) -> Scored:
        """Score several systems on the same documents. One that is too long is scored for none.

        Args:
            documents: Each has the references that `labels` names.
            labels: `"extract"` or `"summaries"`.
            systems: Their summaries.
            gains: By name, the paired differences to total: one system minus another.
        """
        references = [references_of(document, labels) for document in documents]
        is_too_long = [
            _is_too_long(own, summaries)
            for own, *summaries in zip(references, *systems.values(), strict=True)
        ]
        rows = [row for row, too_long in enumerate(is_too_long) if not too_long]
        left_out = [document.source for document in compress(documents, is_too_long)]
        totals = RunTotals(too_long=len(left_out), first_too_long=min(left_out, default=""))
        documents, systems = [documents[row] for row in rows], at_rows(systems, rows)
        references = [references[row] for row in rows]
        extracts = [each.extract or () for each in documents] if labels == "extract" else None

        evaluations, values = [], {}
        for name, summaries in systems.items():
            texts = [summary.text for summary in summaries]
            chosen = extracts and [picks_of(summary) for summary in summaries]
            rouge, of_extract = self.evaluator.evaluate(texts, references, chosen, extracts)
            evaluations.append(rouge)
            values[name] = dict(zip(self.evaluator.measures, rouge[:, :, -1].T, strict=True))
            if of_extract is not None:
                values[name]["extract_f1"] = of_extract[:, -1]
        for name, (ours, theirs) in gains.items():
            values[name] = {m: values[ours][m] - values[theirs][m] for m in values[ours]}
        if rows:
            totals += self._totals(documents, labels, values)
        return Scored(totals, rows, np.stack(evaluations))

    def _totals(self, documents: Sequence[Subject], labels: str, values: Values) -> RunTotals:
        written = [each.summaries[0] for each in documents] if labels == "summaries" else []
        return RunTotals(
            labels={labels: len(documents)},
            unsplit_references=self.evaluator.count_unsplit(written),
            scores=scores_of(values),
            groups=scores_by_group(documents, self.report_by, values),
        )


def labels_to_score(asked: str | None, learned: str | None) -> tuple[str, ...]:
    """`Assessor.labels`: the kind that was asked for, or else first what the model learned."""
    if asked:
        return (asked,)
    return ("summaries", "extract") if learned == "summaries" else ("extract", "summaries")


def lengths_of(summaries: Sequence[Summary]) -> dict[str, np.ndarray]:
    """By unit, (summaries,) each one's length."""
    return {
        "sentences": np.array([len(summary.sentences) for summary in summaries]),
        "words": count_words([summary.text for summary in summaries]),
    }


def picks_of(summary: Summary) -> tuple[int, ...]:
    """The indices of its sentences."""
    return tuple(sentence.index for sentence in summary.sentences)


def at_rows(systems: SummariesBySystem, rows: Sequence[int]) -> SummariesBySystem:
    """Each system's summaries of some of the documents."""
    return {name: [summaries[row] for row in rows] for name, summaries in systems.items()}


def _is_too_long(references: Sequence[str], summaries: Sequence[Summary]) -> bool:
    texts = [summary.text for summary in summaries]
    if sum(map(len, references)) * max(map(len, texts)) <= MOST_WORD_PAIRS:
        return False  # by characters, which spares nearly every document the count of its words
    tokens, offsets = tokenize_sentences([*references, *texts], False, False)
    # A line with no word takes time too.
    sizes = np.maximum(np.diff(tokens.offsets[offsets]), np.diff(offsets)).tolist()
    return sum(sizes[: len(references)]) * max(sizes[len(references) :]) > MOST_WORD_PAIRS


def _optional_fields(subjects: Sequence[Subject], summaries: Sequence[Summary]) -> dict[str, int]:
    """How many records have a title, and how many have each place in some sentence."""
    counts = {"title": sum(subject.title is not None for subject in subjects)}
    rows = [(row, each) for row, summary in enumerate(summaries) for each in summary.sentences]
    for place in PLACES:
        counts[place] = len({row for row, sentence in rows if getattr(sentence, place) is not None})
    return {name: count for name, count in counts.items() if count}


def _by_measure(scores: list[list[float]]) -> Rouge:
    return {
        measure: dict(zip(Score._fields, score, strict=True))
        for measure, score in zip(MEASURES, scores, strict=True)
    }
