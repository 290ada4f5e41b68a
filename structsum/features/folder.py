"""A finished folder of features: its Parquet files, once they are known to hold what is needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from structsum.content.document import Reject
from structsum.core.errors import StructsumError
from structsum.features.sets import FEATURE_SETS
from structsum.storage.files import open_file
from structsum.storage.manifest import Manifest, read_manifest
from structsum.text.languages import ENGLISH


def language_of(manifest: Manifest) -> str:
    """The language that a run was made with."""
    return manifest.settings.get("language", ENGLISH)


def language_setting(language: str) -> dict[str, str]:
    """What a run's settings say of its language. English is left out, to keep earlier run ids."""
    return {} if language == ENGLISH else {"language": language}


def read_feature_manifest(
    folder: str, families: Sequence[str], language: str = ENGLISH
) -> Manifest:
    manifest = read_manifest(folder)
    if "features" not in manifest.files:
        raise StructsumError(f"{folder} holds no features; give it a folder from featurize")
    if missing := set(families) - set(manifest.settings["families"]):
        sets = " ".join(_sets_that_hold(set(families)))
        raise StructsumError(
            f"{folder} lacks the features {', '.join(sorted(missing))}; run `structsum featurize "
            f"--input PATH --output {folder} --feature-set {sets} --overwrite`"
        )
    if (stored := language_of(manifest)) != language:
        raise StructsumError(
            f"{folder} was featurized with the language {stored}, and this run has {language}; give"
            " featurize, the model and the run the same --language"
        )
    return manifest


def recorded_damage(manifest: Manifest) -> list[Reject]:
    """The files that featurize could not read whole. Whatever uses the features lacks them too."""
    message = "the features lack part or all of it; get a new copy and run featurize again"
    return [Reject(None, path, None, "damaged_file", message) for path in manifest.damaged_files]


def _sets_that_hold(families: set[str]) -> Iterator[str]:
    """Names of feature sets that hold the families between them, and of one if one does."""
    while families:
        name = min(FEATURE_SETS, key=lambda name: len(families - set(FEATURE_SETS[name].families)))
        families = families - set(FEATURE_SETS[name].families)
        yield name


@contextmanager
def open_shard(path: str) -> Iterator[pq.ParquetFile]:
    with open_file(path) as file:
        try:
            yield pq.ParquetFile(file, page_checksum_verification=True)
        except (pa.ArrowException, OSError) as error:
            raise StructsumError(
                f"cannot read {path} ({error}); if it is damaged, remove it and run featurize again"
            ) from error
