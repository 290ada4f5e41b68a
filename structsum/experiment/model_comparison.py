"""Several finished models on the same documents: the work of `structsum compare`.

The first model is the one to beat. All get one budget, since ROUGE changes with length. Documents
pass through in batches, and only their totals and a few samples are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document, Reject
from structsum.content.summary import NOTHING_FITS
from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_files
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.groups import scores_by_group, scores_of, with_field
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.model.model import Model
from structsum.model.summarizing import lead_batch, summarize_batch
from structsum.runs.assessment import Assessor, SummariesBySystem, at_rows, lengths_of, picks_of
from structsum.runs.samples import Sample, sample_of, sampling_key
from structsum.runs.totals import RunTotals
from structsum.selection.budget import GOLD, Budget
from structsum.storage.listing import InputFile
from structsum.text.languages import ENGLISH


class System(NamedTuple):
    """A model at a budget, which is one row of the comparison."""

    label: str
    name: str  # the model's name or file, as the user gave it
    model: Model
    budget: Budget

    @property
    def lead(self) -> str:
        """The key in the totals of LEAD at this budget."""
        return f"lead:{self.budget}"

    def key(self, over: str = "") -> str:
        """The key in the totals of its scores, or of its gain over `first` or over `lead`."""
        return f"model:{over}:{self.label}"


class SideBySide(NamedTuple):
    """One document's summaries. Those on which the models differ sort first."""

    is_agreed: bool
    sampling_key: str
    samples: list[Sample]  # one for each system
    is_new: list[list[bool]]  # for each one's sentences: whether the first model left it out


def systems_of(models: Sequence[tuple[str, Model]], budget: Budget | None) -> list[System]:
    """Each named model at the budget, which by default is the first model's own.

    Where no budget was given, a model whose own is another comes again at that, as it would run.

    Raises:
        UsageError: A model cannot keep to the budget.
    """
    shared = budget or models[0][1].budget
    systems: list[System] = []
    for place, (name, model) in enumerate(models, 1):
        try:
            model.budget_for(shared)
        except UsageError as error:
            raise UsageError(f"{name} cannot be compared at this budget: {error}") from error
        is_repeat = any(each.name == name for each in systems)
        systems.append(System(f"{name} ({place})" if is_repeat else name, name, model, shared))
    if budget is None:
        systems += [
            each._replace(label=f"{each.label} at its own budget", budget=each.model.budget)
            for each in systems
            if each.model.budget not in (shared, GOLD)  # gold needs an extract in every document
        ]
    return systems


def shared_language(models: Sequence[Model], asked: str | None) -> str:
    """The one language of a comparison: the one asked for, or else any that a model has.

    Raises:
        UsageError: A model was trained with another.
    """
    if asked is None:
        asked = next((each.language for each in models if each.language != ENGLISH), ENGLISH)
    [language] = {each.in_language(asked).language for each in models}
    return language


@dataclass(frozen=True)
class ModelComparison:
    """What is compared, and how it is scored. The first system is the one to beat."""

    systems: Sequence[System]
    assessor: Assessor

    def run(
        self,
        files: list[InputFile],
        options: ReadOptions,
        watched: Callable[[Iterator[Document]], Iterator[Document]] = iter,
    ) -> tuple[RunTotals, list[SideBySide]]:
        """Read the documents, and summarize and score them with every system.

        They pass through `watched`, which may show how far it is.

        Raises:
            StructsumError: No document can be read, or a model cannot work at its budget.
        """
        families = sorted({name for each in self.systems for name in each.model.families})
        totals = RunTotals()
        samples: list[SideBySide] = []

        def count_reject(reject: Reject) -> None:
            nonlocal totals
            totals += RunTotals.of_rejects([reject])

        documents = read_files(files, with_field(options, self.assessor.report_by), count_reject)
        for part in batches_for(families, watched(documents)):
            batch = featurize(part, families, self.assessor.evaluator.language)
            by_system = self._summarize(part, batch)
            totals += RunTotals.of_documents(part, batch)
            totals += self._describe(part, by_system) + self._score(part, by_system)
            samples = sorted([*samples, *self._draw(part, by_system)], key=lambda each: each[:2])
            del samples[self.assessor.samples :]
        if not totals.written:
            raise StructsumError(f"no document could be used: {totals.rejects.commonest}")
        return totals, samples

    def _summarize(self, documents: Sequence[Document], batch: Batch) -> SummariesBySystem:
        by_system = {}
        for each in self.systems:
            content = each.model.in_language(self.assessor.evaluator.language).content
            summaries = summarize_batch(content, documents, batch, each.budget)
            by_system[each.key()] = summaries
            if each.lead not in by_system:
                by_system[each.lead] = lead_batch(documents, batch, each.budget, beside=summaries)
        return by_system

    def _describe(self, documents: Sequence[Document], by_system: SummariesBySystem) -> RunTotals:
        """The lengths, and the agreement with the first model. Neither needs references."""
        first = [picks_of(summary) for summary in by_system[self.systems[0].key()]]
        values = {}
        for name, summaries in by_system.items():
            picks = [picks_of(summary) for summary in summaries]
            identical = np.array([a == b for a, b in zip(picks, first, strict=True)])
            values[name] = lengths_of(summaries) | {
                "agreement": np.where(identical, 1, extract_scores(picks, first)[:, -1]),
                "identical": identical,
                NOTHING_FITS: np.array([each.status == NOTHING_FITS for each in summaries]),
            }
        groups = scores_by_group(documents, self.assessor.report_by, values)
        return RunTotals(scores=scores_of(values), groups=groups)

    def _score(self, documents: Sequence[Document], by_system: SummariesBySystem) -> RunTotals:
        first, *others = self.systems
        gains = {each.key("lead"): (each.key(), each.lead) for each in self.systems}
        gains |= {each.key("first"): (each.key(), first.key()) for each in others}
        totals = RunTotals()
        for labels, rows in self.assessor.rows_by_labels(documents):
            labelled = [documents[row] for row in rows]
            totals += self.assessor.score(labelled, labels, at_rows(by_system, rows), gains).totals
        return totals

    def _draw(
        self, documents: Sequence[Document], by_system: SummariesBySystem
    ) -> Iterator[SideBySide]:
        """The batch's documents that could be among the samples."""
        by_document = list(zip(*(by_system[each.key()] for each in self.systems), strict=True))
        order = sorted(
            (len({picks_of(each) for each in summaries}) == 1, sampling_key(documents[row]), row)
            for row, summaries in enumerate(by_document)
            if any(summary.sentences for summary in summaries)
        )
        for is_agreed, key, row in order[: self.assessor.samples]:
            summaries = by_document[row]
            first = set(picks_of(summaries[0]))
            yield SideBySide(
                is_agreed,
                key,
                [sample_of(documents[row], summary) for summary in summaries],
                [[index not in first for index in picks_of(summary)] for summary in summaries],
            )
