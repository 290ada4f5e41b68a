"""Where a job's documents come from: a corpus, or a folder that featurize wrote.

A source stays in the command, where it cuts the input into parts. Its `read` goes to the workers.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from pipelines.feature_folder import FeatureFolder, open_shard
from pipelines.grouping import BY_THEME, Grouping
from structsum.content.document import Document, Reject
from structsum.content.origin import Origin
from structsum.core.errors import StructsumError
from structsum.corpus.conditions import PassedOver
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_split
from structsum.corpus.splits import Map, plan_splits
from structsum.evaluation.groups import with_field
from structsum.features.arrow import batch_columns, batch_from, documents_from, schema
from structsum.features.batch import Batch
from structsum.features.featurizer import in_batches
from structsum.runs.rejects import RejectCounts
from structsum.storage.listing import InputFile, list_files
from structsum.text.languages import ENGLISH

REJECTS_AT_ONCE = 1024
_ROW_GROUPS_A_PART = 64


class InputPart(NamedTuple):
    """What one worker reads in one go. Shards are published in order of `number`."""

    number: int
    size: int  # in any unit that the source's other parts share
    place: Any  # a corpus's Split, a feature shard's path and row groups, or stretches of spools


class DocumentChunk(NamedTuple):
    """What passes between the steps of a pipeline: always many documents, never one."""

    part: int
    documents: list[Document]


class FeatureChunk(NamedTuple):
    part: int
    documents: list[Document]
    batch: Batch


class RejectChunk(NamedTuple):
    part: int
    rejects: list[Reject]


Chunk = DocumentChunk | FeatureChunk | RejectChunk | PassedOver
ReadPart = Callable[[InputPart], Iterator[Chunk]]


class Requirements(NamedTuple):
    """What a job needs of each document."""

    families: tuple[str, ...]
    language: str = ENGLISH
    text: bool = True  # without it, stored features come with no documents
    theme: bool = False
    extract: bool = False
    field: str | None = None  # to report by; it is read, but not copied to the output
    digests: Grouping | None = None

    def with_fields(self, options: ReadOptions) -> ReadOptions:
        """The options under which each document has the fields to report and to group by."""
        group_by = self.digests.field if self.digests else None
        return with_field(with_field(options, self.field), group_by)

    def reject(self, document: Document) -> Reject | None:
        if self.extract and not document.extract:
            message = "--sentences gold needs an extract; give another budget"
            return rejected(document, "no_extract", message)
        if self.theme and document.theme is None:
            message = "li-themes needs a theme; name it with --theme-field"
            return rejected(document, "no_theme", message)
        if self.digests and self.digests.name_of(document) is None:
            message = f"it has no {self.digests.field} that is a text or a number; check --group-by"
            return rejected(document, "no_group", message)
        return None


def rejected(document: Document, code: str, message: str) -> Reject:
    return Reject(document.id, *Origin.of(document.source), code, message)


class Source(Protocol):
    files: list[InputFile]  # as they were when the run began
    reading: ReadOptions  # as the user gave them
    features_id: str | None  # the run_id of stored features
    has_queries: bool  # whether its documents were read with a query field
    read: ReadPart
    families_to_compute: tuple[str, ...] | None  # None if `read` gives features already
    grouping: Grouping | None  # which documents must be featurized together
    language: str
    earlier_damage: RejectCounts  # that the run which wrote this source met

    def plan(self, workers: int, map_in_workers: Map) -> list[InputPart]: ...


class CorpusSource:
    def __init__(
        self, files: Sequence[InputFile], options: ReadOptions, requirements: Requirements
    ) -> None:
        self._documents = files
        self._options = requirements.with_fields(options)
        self.files = [*files, *list_files(options.references, exclude=options.exclude)]
        self.earlier_damage = RejectCounts()
        self.reading = options
        self.features_id: str | None = None
        self.has_queries = _has_queries(options)
        self.read: ReadPart = partial(_read_corpus, self._options, requirements)
        self.families_to_compute: tuple[str, ...] | None = requirements.families
        self.language = requirements.language
        self.grouping = requirements.digests or (BY_THEME if requirements.theme else None)

    def plan(self, workers: int, map_in_workers: Map) -> list[InputPart]:
        splits = plan_splits(self._documents, self._options, workers, map_in_workers)
        return [InputPart(number, split.size, split) for number, split in enumerate(splits)]


def _has_queries(options: ReadOptions) -> bool:
    return options.query_field not in (None, "none")


def _read_corpus(
    options: ReadOptions, requirements: Requirements, part: InputPart
) -> Iterator[DocumentChunk | RejectChunk | PassedOver]:
    items = read_split(part.place, options)
    while True:
        aside: list[Reject | PassedOver] = []
        for documents in in_batches(_usable(items, requirements, aside)):
            yield DocumentChunk(part.number, documents)
        if not aside:
            return
        yield from (each for each in aside if isinstance(each, PassedOver))
        if rejects := [each for each in aside if isinstance(each, Reject)]:
            yield RejectChunk(part.number, rejects)


def _usable(
    items: Iterator[Document | Reject | PassedOver],
    requirements: Requirements,
    aside: list[Reject | PassedOver],
) -> Iterator[Document]:
    """The documents, until so many rejects have been set aside that they must be written."""
    for item in items:
        verdict = requirements.reject(item) or item if isinstance(item, Document) else item
        if isinstance(verdict, Document):
            yield verdict
        else:
            aside.append(verdict)
            if len(aside) == REJECTS_AT_ONCE:
                return


class FeatureSource:
    def __init__(
        self, folder: FeatureFolder, kept_fields: Sequence[str], requirements: Requirements
    ) -> None:
        """With no `kept_fields`, all that featurize kept go on to the output."""
        self.language = requirements.language
        folder.require(requirements.families, self.language)
        stored = folder.settings.reading.keep_fields
        needed = requirements.with_fields(ReadOptions(keep_fields=tuple(kept_fields))).keep_fields
        if missing := [name for name in needed if name not in stored]:
            raise StructsumError(
                f"{folder.path} does not hold the field {missing[0]}; run featurize again with "
                f"--keep-fields {' '.join(needed)}"
            )
        self.files = list_files(folder.shards)
        self.earlier_damage = folder.damage
        self.reading = ReadOptions(keep_fields=tuple(kept_fields or stored))
        self.features_id: str | None = folder.manifest.run_id
        self.has_queries = _has_queries(folder.settings.reading)
        self.read: ReadPart = partial(_read_features, requirements)
        # Documents wait for their group without their features, which are then computed anew.
        self.grouping = requirements.digests
        self.families_to_compute = requirements.families if self.grouping else None

    def plan(self, workers: int, map_in_workers: Map) -> list[InputPart]:
        places = []
        for shard in self.files:
            with open_shard(shard.path) as file:
                groups = range(file.num_row_groups)
            step = min(_ROW_GROUPS_A_PART, max(1, len(groups) * len(self.files) // (4 * workers)))
            places += [(shard.path, groups[first : first + step]) for first in groups[::step]]
        return [InputPart(number, len(place[1]), place) for number, place in enumerate(places)]


def _read_features(
    requirements: Requirements, part: InputPart
) -> Iterator[FeatureChunk | RejectChunk]:
    (path, groups), families = part.place, requirements.families
    with open_shard(path) as file:
        for group in groups:
            if not requirements.text:
                table = file.read_row_group(group, batch_columns(families), use_threads=False)
                yield FeatureChunk(part.number, [], batch_from(table, families))
                continue
            table = file.read_row_group(group, schema(families).names, use_threads=False)
            documents, batch = documents_from(table), batch_from(table, families)
            verdicts = [requirements.reject(document) for document in documents]
            if rejects := [reject for reject in verdicts if reject]:
                yield RejectChunk(part.number, rejects)
                rows = [row for row, reject in enumerate(verdicts) if not reject]
                documents, batch = [documents[row] for row in rows], batch.take(rows)
            if documents:
                yield FeatureChunk(part.number, documents, batch)
