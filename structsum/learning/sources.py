"""Where training documents come from. Worker i of n reads its own share, and nothing else."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol

from structsum.content.document import Document, Reject
from structsum.corpus.conditions import PassedOver
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import mixed_parts_warning
from structsum.corpus.reading import read_split
from structsum.corpus.splits import Split, plan_splits
from structsum.features.arrow import batch_columns, batch_from
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.features.folder import open_shard, read_feature_manifest, recorded_damage
from structsum.features.sets import THEME_FAMILY
from structsum.learning.recipe import Recipe
from structsum.storage.files import is_folder
from structsum.storage.listing import list_files
from structsum.storage.manifest import find_manifest, path_in

OnReject = Callable[[Reject | PassedOver], None]

log = logging.getLogger(__name__)


class TrainingSource(Protocol):
    """Training documents that workers can each read a share of."""

    def batches(self, worker: int, workers: int, on_reject: OnReject) -> Iterator[Batch]: ...


@dataclass(frozen=True)
class StoredFeatures:
    """The Parquet files of folders that featurize wrote."""

    paths: Sequence[str]
    families: tuple[str, ...]
    damage: Sequence[Reject]  # that featurize met

    @classmethod
    def in_folders(cls, folders: Sequence[str], recipe: Recipe) -> "StoredFeatures":
        """The method's families must be there. Those of the other models are read if they are."""
        inputs, shards, damage, families = [], [], [], recipe.families
        for folder in folders:
            manifest = read_feature_manifest(folder, recipe.method.families, recipe.language)
            families = tuple(name for name in families if name in manifest.settings["families"])
            inputs += [os.path.basename(each.path) for each in manifest.inputs]
            shards += [path_in(folder, name) for name in manifest.files["features"]]
            damage += recorded_damage(manifest)
        _warn_of_mixing(inputs)
        return cls([file.path for file in list_files(shards)], families, damage)

    def batches(self, worker: int, workers: int, on_reject: OnReject) -> Iterator[Batch]:
        """Row groups are dealt out in turn, each file starting with the next worker."""
        for reject in self.damage if worker == 0 else ():
            on_reject(reject)
        columns = batch_columns(self.families)
        for number, path in enumerate(self.paths):
            with open_shard(path) as file:
                for group in range((worker - number) % workers, file.num_row_groups, workers):
                    table = file.read_row_group(group, columns, use_threads=False)
                    yield batch_from(table, self.families).bare()


@dataclass(frozen=True)
class RawCorpus:
    """A corpus that the workers featurize themselves."""

    splits: Sequence[Split]
    options: ReadOptions
    families: tuple[str, ...]
    language: str

    @classmethod
    def at(
        cls, paths: Sequence[str], options: ReadOptions, recipe: Recipe, workers: int
    ) -> "RawCorpus":
        files = list_files(paths)
        _warn_of_mixing([file.name for file in files])
        return cls(plan_splits(files, options, workers), options, recipe.families, recipe.language)

    def batches(self, worker: int, workers: int, on_reject: OnReject) -> Iterator[Batch]:
        if len(self.splits) >= workers and THEME_FAMILY not in self.families:
            share = batches_for(self.families, self._read(self.splits[worker::workers], on_reject))
        else:  # all read the whole, which is cheap, and each featurizes its share
            documents = self._read(self.splits, on_reject if worker == 0 else lambda reject: None)
            share = islice(batches_for(self.families, documents), worker, None, workers)
        return (featurize(documents, self.families, self.language) for documents in share)

    def _read(self, splits: Sequence[Split], on_reject: OnReject) -> Iterator[Document]:
        for item in chain.from_iterable(read_split(split, self.options) for split in splits):
            if isinstance(item, Document):
                yield item
            else:
                on_reject(item)


def source_at(path: str, options: ReadOptions, recipe: Recipe) -> TrainingSource:
    """A folder of features if it has a manifest, and otherwise a corpus."""
    if is_folder(path) and find_manifest(path):
        return StoredFeatures.in_folders([path], recipe)
    return RawCorpus.at([path], options, recipe, workers=1)


def _warn_of_mixing(names: Sequence[str]) -> None:
    if warning := mixed_parts_warning(names):
        log.warning("%s", warning)


@dataclass
class Skipped:
    """The rows that could not be read, every damaged file, and the rows that `--where` left out."""

    rows: int = 0
    first: Reject | None = None
    damage: tuple[Reject, ...] = ()
    passed_over: int = 0

    def add(self, reject: Reject | PassedOver) -> None:
        if isinstance(reject, PassedOver):
            self.passed_over += reject.rows
        elif reject.row is None:
            self.damage += (reject,)
        else:
            self.rows, self.first = self.rows + 1, self.first or reject

    def merge(self, other: "Skipped") -> None:
        self.rows, self.first = self.rows + other.rows, self.first or other.first
        self.damage += other.damage
        self.passed_over += other.passed_over

    def warn(self) -> None:
        if self.passed_over:
            log.info("%s", PassedOver(self.passed_over))
        for reject in self.damage:
            log.warning("damaged file %s", reject)
        if self.rows:
            log.warning("%d rows cannot be read; the first is %s", self.rows, self.first)
