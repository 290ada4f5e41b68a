"""A training's documents. Each worker reads and featurizes its own part of the sources."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

from pipelines.feature_folder import FeatureFolder
from pipelines.sources import (
    Chunk,
    CorpusSource,
    DocumentChunk,
    FeatureChunk,
    FeatureSource,
    InputPart,
    ReadPart,
    RejectChunk,
    Requirements,
    Source,
)
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import held_out_warning
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.features.sets import THEME_FAMILY
from structsum.learning.config import TrainingConfig
from structsum.runs.rejects import RejectCounts
from structsum.storage.listing import list_files

log = logging.getLogger(__name__)


def corpus_sources(
    paths: Sequence[str], options: ReadOptions, config: TrainingConfig
) -> list[Source]:
    """The source of a corpus that the workers featurize themselves."""
    files = list_files(paths, exclude=options.exclude)
    _warn_of_mixing([file.name for file in files])
    return [CorpusSource(files, options, Requirements(config.families, config.language))]


def feature_sources(paths: Sequence[str], config: TrainingConfig) -> list[Source]:
    """The method's families must be there. Those of the other models are read if they are."""
    folders = [FeatureFolder.at(path) for path in paths]
    for folder in folders:
        folder.require(config.method.families, config.language)
    _warn_of_mixing([os.path.basename(each.path) for f in folders for each in f.manifest.inputs])
    families = [
        name for name in config.families if all(name in each.settings.families for each in folders)
    ]
    requirements = Requirements(tuple(families), config.language, text=False)
    return [FeatureSource(folder, (), requirements) for folder in folders]


@dataclass(frozen=True)
class TrainingData:
    """What a worker needs of some sources, which are all corpora or all stored features."""

    parts: Sequence[tuple[ReadPart, InputPart]]
    families_to_compute: tuple[str, ...] | None
    language: str
    workers: int

    @classmethod
    def plan(cls, sources: Sequence[Source], workers: int) -> Self:
        parts = [(each.read, part) for each in sources for part in each.plan(workers, map)]
        return cls(parts, sources[0].families_to_compute, sources[0].language, workers)

    def batches(self, worker: int, count: Callable[[RejectCounts], None]) -> Iterator[Batch]:
        """One worker's batches. Each bad row is given to the `count` of one worker alone."""
        families, own = self.families_to_compute, self.parts[worker :: self.workers]
        if families is None:
            chunks = _chunks(own, count)
            return (
                each.batch.without_caches() for each in chunks if isinstance(each, FeatureChunk)
            )
        if len(self.parts) >= self.workers and THEME_FAMILY not in families:
            chunks, first, step = _chunks(own, count), 0, 1
        else:  # all read the whole, which is cheap, and they featurize its batches in turn
            chunks = _chunks(self.parts, count if worker == 0 else lambda _: None)
            first, step = worker, self.workers
        documents = (document for chunk in chunks for document in chunk.documents)
        batches = islice(batches_for(families, documents), first, None, step)
        return (featurize(batch, families, self.language) for batch in batches)


def _chunks(
    parts: Sequence[tuple[ReadPart, InputPart]], count: Callable[[RejectCounts], None]
) -> Iterator[DocumentChunk | FeatureChunk]:
    chunks: Iterator[Chunk] = (chunk for read, part in parts for chunk in read(part))
    for chunk in chunks:
        if isinstance(chunk, DocumentChunk | FeatureChunk):
            yield chunk
        elif isinstance(chunk, RejectChunk):
            count(RejectCounts.of(chunk.rejects))
        else:
            count(RejectCounts(passed_over=chunk.rows))


def _warn_of_mixing(names: Sequence[str]) -> None:
    if warning := held_out_warning(names):
        log.warning("%s", warning)
