"""Read and featurize a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput

from pipelines.chunks import REJECTS, Chunk, Needs, Rejects, Task
from structsum.core.document import Document, Reject
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_split
from structsum.corpus.splits import plan_splits
from structsum.features.featurizer import BATCH_DOCUMENTS, featurize, in_batches
from structsum.features.themes import MAX_THEME_DOCUMENTS
from structsum.storage.listing import InputFile, list_files
from structsum.storage.manifest import inputs_of

_REJECTS_AT_ONCE = 1024

Documents = tuple[int, list[Document]]  # with the number of their task


class CorpusSource:
    def __init__(self, files: Sequence[InputFile], options: ReadOptions, needs: Needs) -> None:
        self._files = files
        self._options = options
        self.needs = needs
        self.inputs = inputs_of([*files, *list_files(options.references)])
        self.kept_fields = options.keep_fields
        self.is_divisible = not needs.themes
        given = asdict(options).items() - asdict(ReadOptions()).items()
        self.settings = {"reading": dict(sorted(given))}

    def plan(self, workers: int) -> list[Task]:
        splits = plan_splits(self._files, self._options, workers)
        return [Task(number, split.size, split) for number, split in enumerate(splits)]

    def read(self, tasks: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        read = beam.FlatMap(_read, self._options, self.needs)
        documents, rejects = tasks | "Read" >> read.with_outputs(REJECTS, main="documents")
        if self.needs.themes:
            documents |= GatherThemes()
        return documents | "Featurize" >> beam.Map(_featurize, self.needs.families), rejects


class GatherThemes(beam.PTransform):
    """Documents in, and Documents out that hold whole themes. It is the only shuffle of text."""

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        return (
            documents
            | beam.FlatMapTuple(_by_theme)
            | beam.GroupByKey()
            | beam.MapTuple(_whole_theme)
            | beam.BatchElements(BATCH_DOCUMENTS, BATCH_DOCUMENTS, element_size_fn=len)
            | beam.Map(_joined)
        )


def _read(task: Task, options: ReadOptions, needs: Needs) -> Iterator[Documents | TaggedOutput]:
    items = read_split(task.part, options)
    while True:
        rejects: list[Reject] = []
        for documents in in_batches(_usable(items, needs, rejects)):
            yield task.number, documents
        if not rejects:
            return
        yield TaggedOutput(REJECTS, Rejects(task.number, rejects))


def _usable(
    items: Iterator[Document | Reject], needs: Needs, rejects: list[Reject]
) -> Iterator[Document]:
    """The documents, until so many rejects have been set aside that they must be written."""
    for item in items:
        outcome = item if isinstance(item, Reject) else needs.reject(item) or item
        if isinstance(outcome, Document):
            yield outcome
        else:
            rejects.append(outcome)
            if len(rejects) == _REJECTS_AT_ONCE:
                return


def _featurize(numbered: Documents, families: Sequence[str]) -> Chunk:
    task, documents = numbered
    return Chunk(task, documents, featurize(documents, families))


def _by_theme(_: int, documents: list[Document]) -> Iterator[tuple[str, Document]]:
    return ((document.theme or "", document) for document in documents)


def _whole_theme(_: str, documents: Iterable[Document]) -> list[Document]:
    # One more than is allowed is enough for the featurizer to refuse the theme.
    some = islice(documents, MAX_THEME_DOCUMENTS + 1)
    return sorted(some, key=lambda document: (document.source, document.id))


def _joined(themes: Iterable[list[Document]]) -> Documents:
    return 0, list(chain.from_iterable(themes))
