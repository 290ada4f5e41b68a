"""The manifest: what a finished output folder holds, and what it was made from."""

import hashlib
import json
import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from structsum.core.errors import StructsumError, UsageError
from structsum.storage.files import AnyPath, exists, read_bytes
from structsum.storage.folders import sizes_in
from structsum.storage.input_file import InputFile
from structsum.version import __version__

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHARD_KINDS = ("summaries", "features", "rejects")
SHARD_NAME = re.compile(r"[0-9a-f]{16}-\d{5,}\.(jsonl|parquet)")


class Input(msgspec.Struct, frozen=True):
    """An input file, as a manifest records it."""

    path: str
    size: int
    modified: str
    revision: str = ""  # as in `InputFile`; releases before 0.3.0 recorded none


class DocumentCounts(msgspec.Struct, frozen=True):
    read: int
    written: int
    rejected: int


class ShardSize(msgspec.Struct, frozen=True, order=True):
    """What a worker wrote to a shard."""

    bytes: int
    rows: int


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """What a finished output folder holds, as its manifest.json does. Batch jobs return it.

    Attributes:
        run_id: A digest of `inputs`, `settings` and structsum's version.
        finished_at: When the run ended, in UTC.
        settings: All that the run was asked for, where it affects the result.
        limits_crossed: The names of the nightly limits that the result crossed.
        damaged_files: The input files that could be read only in part, or not at all.
        inputs: The path, size, time and revision of each input file.
        counts: How many documents were read, written and rejected.
        groups: With `group_by`, how many digests the written documents make. Otherwise None.
        files: The shards by kind, in the order of the input and relative to the folder.
        sizes: The bytes and rows of each shard. Release 0.1.0 recorded none.
    """

    format_version: int = FORMAT_VERSION
    run_id: str
    finished_at: str
    settings: dict[str, Any]
    limits_crossed: list[str] = []
    damaged_files: list[str] = []
    inputs: list[Input]
    counts: DocumentCounts
    groups: int | None = None
    files: dict[str, list[str]]
    sizes: dict[str, ShardSize] = {}

    @property
    def shards(self) -> list[str]:
        return [name for names in self.files.values() for name in names]

    def to_json(self) -> bytes:
        # The standard library's, which can spell a file name that is not UTF-8.
        return json.dumps(msgspec.to_builtins(self), indent=2).encode() + b"\n"


def inputs_of(files: Iterable[InputFile]) -> list[Input]:
    return [Input(file.path, file.size, file.modified, file.revision) for file in files]


def run_id_of(inputs: Sequence[Input], settings: Mapping[str, Any]) -> str:
    """A digest of all that decides a run's result."""
    described = json.dumps(msgspec.to_builtins([__version__, inputs, settings]), sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def finished_now() -> str:
    """The `finished_at` of a manifest or a report whose work ends at this moment."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def path_in(folder: AnyPath, name: str) -> str:
    if not os.fspath(folder):  # an unset shell variable must not mean the root folder
        raise UsageError("a folder's name is empty; give it one")
    return f"{os.fspath(folder).rstrip('/')}/{name}"


def read_manifest(folder: AnyPath) -> Manifest:
    """The manifest of a folder whose summaries or features are whole. Any other is refused."""
    if manifest := find_manifest(folder):
        if problem := shard_problem(folder, manifest, ("summaries", "features")):
            raise StructsumError(f"{problem}; run the command that made {folder} again")
        return manifest
    raise StructsumError(
        f"{folder} has no {MANIFEST}, so it is not a finished output folder; "
        "give the folder that was a command's --output, or run that command again"
    )


def shard_problem(
    folder: AnyPath, manifest: Manifest, kinds: Iterable[str] = SHARD_KINDS
) -> str | None:
    """What is wrong with the first shard that is gone, or is not of the size that was written."""
    for kind in kinds:
        names = manifest.files.get(kind, [])
        found = sizes_in(path_in(folder, kind)) if names else {}
        for name in names:
            size, written = found.get(posixpath.basename(name)), manifest.sizes.get(name)
            if not size:  # no shard is ever written empty
                return f"{path_in(folder, name)} is {'missing' if size is None else 'empty'}"
            if written and size != written.bytes:
                return f"{path_in(folder, name)} has {size:,} bytes, not its {written.bytes:,}"
    return None


def find_manifest(folder: AnyPath) -> Manifest | None:
    path = path_in(folder, MANIFEST)
    if not exists(path):
        return None
    try:
        return _parse(json.loads(read_bytes(path)), path)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise StructsumError(
            f"{path} is damaged, or is not structsum's ({error}); remove it or use another folder"
        ) from error


def _parse(fields: object, path: str) -> Manifest:
    if not isinstance(fields, dict) or "format_version" not in fields:
        raise ValueError("it has no format_version")
    if fields["format_version"] != FORMAT_VERSION:
        raise StructsumError(
            f"{path} has format version {fields['format_version']!r}, and structsum "
            f"{__version__} reads version {FORMAT_VERSION}; upgrade structsum"
        )
    manifest = msgspec.convert(fields, Manifest)
    for shard in manifest.shards:
        if shard.startswith("/") or ".." in shard.split("/"):
            raise ValueError(f"it lists {shard!r}, outside its folder")
    return manifest
