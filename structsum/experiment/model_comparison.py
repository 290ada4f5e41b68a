"""Several finished models on the same documents: the work of `structsum compare`.

The first model is the one to beat. All get one budget, since ROUGE changes with length. Documents
pass through in batches, and only their totals and a few samples are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document, Reject
from structsum.content.summary import NOTHING_FITS, Summary
from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_files
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.groups import scores_by_group, scores_of, with_field
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.model.model import Model
from structsum.model.summarizing import lead_batch, summarize_batch
from structsum.runs.assessment import Evaluator, Systems, at_rows, lengths_of
from structsum.runs.samples import Sample, sample_of, sampling_key
from structsum.runs.totals import RunTotals
from structsum.selection.budget import GOLD, Budget
from structsum.storage.listing import InputFile
from structsum.text.languages import ENGLISH


class Contender(NamedTuple):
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
    samples: list[Sample]  # one for each contender
    is_new: list[list[bool]]  # for each one's sentences: whether the first model left it out


def contenders_of(models: Sequence[tuple[str, Model]], budget: Budget | None) -> list[Contender]:
    """Each named model at the budget, which by default is the first model's own.

    Where no budget was given, a model whose own is another comes again at that, as it would run.

    Raises:
        UsageError: A model cannot keep to the budget.
    """
    shared = budget or models[0][1].budget
    contenders: list[Contender] = []
    for place, (name, model) in enumerate(models, 1):
        try:
            model.budget_for(shared)
        except UsageError as error:
            raise UsageError(f"{name} cannot be compared at this budget: {error}") from error
        is_repeat = any(each.name == name for each in contenders)
        contenders.append(
            Contender(f"{name} ({place})" if is_repeat else name, name, model, shared)
        )
    if budget is None:
        contenders += [
            each._replace(label=f"{each.label} at its own budget", budget=each.model.budget)
            for each in contenders
            if each.model.budget not in (shared, GOLD)  # gold needs an extract in every document
        ]
    return contenders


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
    """What is compared, and how it is scored. The first contender is the one to beat."""

    contenders: Sequence[Contender]
    evaluator: Evaluator

    def run(
        self,
        files: list[InputFile],
        options: ReadOptions,
        watched: Callable[[Iterator[Document]], Iterator[Document]] = iter,
    ) -> tuple[RunTotals, list[SideBySide]]:
        """Read the documents, and summarize and score them with every contender.

        They pass through `watched`, which may show how far it is.

        Raises:
            StructsumError: No document can be read, or a model cannot work at its budget.
        """
        families = sorted({name for each in self.contenders for name in each.model.families})
        totals = RunTotals()
        samples: list[SideBySide] = []

        def count_reject(reject: Reject) -> None:
            nonlocal totals
            totals += RunTotals.of_rejects([reject])

        documents = read_files(files, with_field(options, self.evaluator.report_by), count_reject)
        for part in batches_for(families, watched(documents)):
            batch = featurize(part, families, self.evaluator.language)
            systems = self._summarize(part, batch)
            totals += RunTotals.of_documents(part, batch)
            totals += self._describe(part, systems) + self._score(part, systems)
            samples = sorted([*samples, *self._draw(part, systems)], key=lambda each: each[:2])
            del samples[self.evaluator.samples :]
        if not totals.written:
            raise StructsumError(f"no document could be used: {totals.commonest_reject}")
        return totals, samples

    def _summarize(self, documents: Sequence[Document], batch: Batch) -> Systems:
        systems = {}
        for each in self.contenders:
            parts = each.model.in_language(self.evaluator.language).parts
            summaries = summarize_batch(parts, documents, batch, each.budget)
            systems[each.key()] = summaries
            if each.lead not in systems:
                systems[each.lead] = lead_batch(documents, batch, each.budget, beside=summaries)
        return systems

    def _describe(self, documents: Sequence[Document], systems: Systems) -> RunTotals:
        """The lengths, and the agreement with the first model. Neither needs references."""
        first = [_picks(summary) for summary in systems[self.contenders[0].key()]]
        values = {}
        for name, summaries in systems.items():
            picks = [_picks(summary) for summary in summaries]
            identical = np.array([a == b for a, b in zip(picks, first, strict=True)])
            values[name] = lengths_of(summaries) | {
                "agreement": np.where(identical, 1, extract_scores(picks, first)[:, -1]),
                "identical": identical,
                NOTHING_FITS: np.array([each.status == NOTHING_FITS for each in summaries]),
            }
        groups = scores_by_group(documents, self.evaluator.report_by, values)
        return RunTotals(scores=scores_of(values), groups=groups)

    def _score(self, documents: Sequence[Document], systems: Systems) -> RunTotals:
        first, *others = self.contenders
        gains = {each.key("lead"): (each.key(), each.lead) for each in self.contenders}
        gains |= {each.key("first"): (each.key(), first.key()) for each in others}
        totals = RunTotals()
        for labels, rows in self.evaluator.rows_by_labels(documents):
            labelled = [documents[row] for row in rows]
            totals += self.evaluator.score(labelled, labels, at_rows(systems, rows), gains).totals
        return totals

    def _draw(self, documents: Sequence[Document], systems: Systems) -> Iterator[SideBySide]:
        """The batch's documents that could be among the samples."""
        by_document = list(zip(*(systems[each.key()] for each in self.contenders), strict=True))
        order = sorted(
            (len({_picks(each) for each in summaries}) == 1, sampling_key(documents[row]), row)
            for row, summaries in enumerate(by_document)
            if any(summary.sentences for summary in summaries)
        )
        for is_agreed, key, row in order[: self.evaluator.samples]:
            summaries = by_document[row]
            first = set(_picks(summaries[0]))
            yield SideBySide(
                is_agreed,
                key,
                [sample_of(documents[row], summary) for summary in summaries],
                [[index not in first for index in _picks(summary)] for summary in summaries],
            )


def _picks(summary: Summary) -> tuple[int, ...]:
    return tuple(sentence.index for sentence in summary.sentences)
