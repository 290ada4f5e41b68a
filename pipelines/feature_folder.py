"""A finished folder of features: its Parquet files, once they are known to hold what is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from structsum.content.document import Reject
from structsum.core.errors import StructsumError
from structsum.features.sets import FEATURE_SETS
from structsum.runs.rejects import RejectCounts
from structsum.runs.settings import FeaturizeSettings, settings_of
from structsum.storage.files import open_raw
from structsum.storage.manifest import Manifest, path_in, read_manifest


@dataclass(frozen=True)
class FeatureFolder:
    path: str
    manifest: Manifest
    settings: FeaturizeSettings

    @classmethod
    def at(cls, path: str) -> Self:
        manifest = read_manifest(path)
        if not isinstance(settings := settings_of(manifest), FeaturizeSettings):
            raise StructsumError(f"{path} holds no features; give it a folder from featurize")
        return cls(path, manifest, settings)

    def require(self, families: Sequence[str], language: str) -> None:
        """Refuse a run that needs features which the folder lacks."""
        if missing := set(families) - set(self.settings.families):
            sets = " ".join(_sets_that_hold(set(families)))
            raise StructsumError(
                f"{self.path} lacks the features {', '.join(sorted(missing))}; run `structsum "
                f"featurize --input PATH --output {self.path} --feature-set {sets} --overwrite`"
            )
        if self.settings.language != language:
            raise StructsumError(
                f"{self.path} was featurized with the language {self.settings.language}, and this "
                f"run has {language}; give featurize, the model and the run the same --language"
            )

    @property
    def shards(self) -> list[str]:
        return [path_in(self.path, name) for name in self.manifest.files["features"]]

    @property
    def damage(self) -> RejectCounts:
        """The files that featurize could not read whole. Whatever uses the features lacks them."""
        message = "the features lack part or all of it; get a new copy and run featurize again"
        paths = self.manifest.damaged_files
        return RejectCounts(damage=[Reject(None, p, None, "damaged_file", message) for p in paths])


def _sets_that_hold(families: set[str]) -> Iterator[str]:
    """Names of feature sets that hold the families between them, and of one if one does."""
    while families:
        name = min(FEATURE_SETS, key=lambda name: len(families - set(FEATURE_SETS[name].families)))
        families = families - set(FEATURE_SETS[name].families)
        yield name


@contextmanager
def open_shard(path: str) -> Iterator[pq.ParquetFile]:
    with open_raw(path) as file:
        try:
            yield pq.ParquetFile(file, page_checksum_verification=True)
        except (pa.ArrowException, OSError) as error:
            raise StructsumError(
                f"cannot read {path} ({error}); if it is damaged, remove it and run featurize again"
            ) from error
