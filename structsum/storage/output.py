"""The output folder, where a killed run never harms a finished one.

A run writes under `_work/`. Publishing moves its shards in and then replaces the manifest, which
is the one step that commits. All that remains after it, putting the reports in place and deleting
earlier shards, is `_tidy`: it goes by the manifest alone, so the next run finishes it if need be.
"""

import hashlib
import posixpath
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache

from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.storage.files import (
    StorageError,
    exists,
    is_url,
    permissions_of,
    read_bytes,
    remove,
    write_bytes,
)
from structsum.storage.folders import (
    is_link,
    make_closed_folder,
    move,
    names_in,
    real_path,
    remove_matching,
    sizes_in,
)
from structsum.storage.input_file import InputFile
from structsum.storage.listing import would_list
from structsum.storage.lock import FolderLock
from structsum.storage.manifest import (
    MANIFEST,
    SHARD_KINDS,
    SHARD_NAME,
    Manifest,
    find_manifest,
    path_in,
    shard_problem,
)
from structsum.storage.permissions import Permissions, strictest

REPORT_JSON = "report.json"
REPORT_HTML = "report.html"
_REPORTS = (REPORT_JSON, REPORT_HTML)
_WHOLE_FILES = (MANIFEST, *_REPORTS)
_SHARD_ENDINGS = ("jsonl", "parquet")
_WORK = "_work"
_OURS_IN_WORK = re.compile(
    r"""
    | [0-9a-f]{16}-report\.(json|html)
    | ([0-9a-f]{32}/)? \.[0-9a-f]{32}\.tmp
    | [0-9a-f]{32} (/([0-9a-f]{32}\.(jsonl|parquet) | receipt-\d+\.json | manifest\.json))?
    """,
    re.VERBOSE,
)


class OutputFolder:
    """A locked folder, as `open_output` gives it."""

    def __init__(self, path: str, lock: FolderLock) -> None:
        self.path = path
        self.manifest = find_manifest(path)
        # Of this attempt alone: a cluster's workers can outlive the command that started them.
        self.work = path_in(path, f"{_WORK}/{uuid.uuid4().hex}")
        self._lock = lock
        self._is_commit_in_doubt = False

    def is_whole(self) -> bool:
        """Whether the folder is finished, and nothing in it was removed or cut short since."""
        if not self.manifest or shard_problem(self.path, self.manifest):
            return False
        sizes = sizes_in(self.path)
        return all(sizes.get(name) for name in _REPORTS)

    def refuse_links(self, kinds: Iterable[str]) -> None:
        """A linked folder may be another run's too, so nothing is written or deleted there."""
        for path in (path_in(self.path, kind) for kind in kinds):
            if is_link(path):
                raise UsageError(
                    f"{path} is a link, and may hold another run's files; remove it, or link "
                    "the whole output folder"
                )

    def publish(
        self, manifest: Manifest, drafts: Mapping[str, str], reports: Mapping[str, bytes]
    ) -> None:
        """Make a run the folder's result. `drafts` has the path of each shard under `work`."""
        self._check_lock()
        self._check_drafts(manifest, drafts)
        for name, content in reports.items():
            write_bytes(self._waiting_report(manifest, name), content, self._permissions([name]))
        write_bytes(path_in(self.work, MANIFEST), manifest.to_json(), self._permissions([MANIFEST]))
        by_kind = self._permissions_of_shards()
        if self.manifest and not drafts.keys().isdisjoint(self.manifest.shards):
            # A broken folder is being mended with shards of the same names.
            remove(path_in(self.path, MANIFEST))

        def move_in(name: str) -> None:
            move(drafts[name], path_in(self.path, name), by_kind[posixpath.dirname(name)])

        with ThreadPoolExecutor() as pool:  # on an object store each move is a slow copy
            list(pool.map(move_in, drafts))
        self._check_lock()
        # A request to a store can land after it has failed or been interrupted here. Tidying by
        # the earlier manifest would then delete the new one's shards, so that waits for a rerun.
        self._is_commit_in_doubt = is_url(self.path)
        move(path_in(self.work, MANIFEST), path_in(self.path, MANIFEST))
        self._is_commit_in_doubt = False

    def _permissions(self, names: Iterable[str]) -> Permissions | None:
        """The strictest of those of the folder's files that are there."""
        found = (permissions_of(path_in(self.path, name)) for name in names)
        return strictest(list(filter(None, found)))

    def _permissions_of_shards(self) -> dict[str, Permissions | None]:
        """By kind. A kind that the earlier run lacked gets the strictest of the others."""
        shards = [] if is_url(self.path) else self._shards()
        return {
            kind: self._permissions([each for each in shards if each.startswith(kind)] or shards)
            for kind in SHARD_KINDS
        }

    def _hide_work(self) -> None:
        """Keep the workers' drafts from anyone who may not read what they will replace."""
        if not is_url(self.path):
            earlier = self._permissions([*_WHOLE_FILES, *SHARD_KINDS, *self._shards()])
            if earlier and not earlier.is_public:
                make_closed_folder(self.work, earlier)

    def _check_drafts(self, manifest: Manifest, drafts: Mapping[str, str]) -> None:
        found = sizes_in(self.work)
        for name, size in manifest.sizes.items():
            if found.get(posixpath.basename(drafts[name])) != size.bytes:
                raise StructsumError(
                    f"{drafts[name]} is not as a worker wrote it, so nothing was published; "
                    "check the disk or the store, and run again"
                )

    def _check_lock(self) -> None:
        if not self._lock.is_held():
            raise StructsumError(
                f"another run took {self.path} while this one stood still, so nothing was "
                "published; run again"
            )

    def _refuse_foreign_reports(self) -> None:
        for path in (path_in(self.path, name) for name in _REPORTS):
            if not self.manifest and exists(path) and b"structsum" not in read_bytes(path):
                raise StructsumError(f"{path} is not structsum's; move it or use another folder")

    def _tidy(self) -> None:
        """Make the folder agree with its manifest, touching only names that a run would write."""
        if self._is_commit_in_doubt or not self._lock.is_held():
            return
        self.manifest = find_manifest(self.path)
        if self.manifest:
            for name in _REPORTS:
                if exists(waiting := self._waiting_report(self.manifest, name)):
                    move(waiting, path_in(self.path, name))
        for shard in set(self._shards()).difference(self.manifest.shards if self.manifest else ()):
            remove(path_in(self.path, shard))
        remove_matching(path_in(self.path, _WORK), _OURS_IN_WORK)

    def _shards(self) -> list[str]:
        return [
            f"{kind}/{name}"
            for kind in SHARD_KINDS
            if not is_link(path_in(self.path, kind))
            for name in names_in(path_in(self.path, kind))
            if SHARD_NAME.fullmatch(name)
        ]

    def _waiting_report(self, manifest: Manifest, name: str) -> str:
        """Named for the very manifest, since a second try of a run has the same run_id."""
        digest = hashlib.sha256(manifest.to_json()).hexdigest()[:16]
        return path_in(self.path, f"{_WORK}/{digest}-{name}")


def refuse_overlap(output: str, paths: Sequence[str], files: Sequence[InputFile]) -> None:
    """Refuse an input that a run would delete or replace, or that would come to hold its output.

    Args:
        output: The output folder.
        paths: The input, as files, folders and globs.
        files: What they name today.
    """
    shards = [f"{kind}/{'0' * 16}-00000.{end}" for kind in SHARD_KINDS for end in _SHARD_ENDINGS]
    for path in paths:
        if any(would_list(path, path_in(output, name)) for name in (*_WHOLE_FILES, *shards)):
            raise UsageError(f"the input {path} includes {output}; put --output somewhere else")
    own = re.compile(
        rf"{re.escape(path_in(real_path(output), ''))}"
        rf"({_WORK}/.*|({'|'.join(SHARD_KINDS)})/{SHARD_NAME.pattern}|{'|'.join(_WHOLE_FILES)})"
    )
    real_folder = cache(real_path)
    for file in files:
        folder, name = posixpath.split(file.path)
        if own.fullmatch(path_in(real_folder(folder), name)):
            raise UsageError(f"the input includes {file.path}; put --output somewhere else")


def refuse_unpublished(files: Iterable[InputFile]) -> None:
    """Refuse shards that a glob found beside those of a folder's result, or before it had one."""
    by_folder = defaultdict(list)
    for file in files:
        if SHARD_NAME.fullmatch(posixpath.basename(file.path)):
            folder, kind = posixpath.split(posixpath.dirname(file.path))
            if kind in SHARD_KINDS:
                by_folder[folder].append(f"{kind}/{posixpath.basename(file.path)}")
    for folder, shards in by_folder.items():
        manifest = find_manifest(folder)
        if not manifest and not exists(path_in(folder, _WORK)):  # someone's copies
            continue
        if strays := set(shards).difference(manifest.shards if manifest else ()):
            raise StructsumError(
                printable(
                    f"{path_in(folder, min(strays))} is no part of that folder's result: a run is "
                    "publishing there, or was killed doing so; wait for it, or run it again"
                )
            )


@contextmanager
def open_output(path: str) -> Iterator[OutputFolder]:
    """Lock a folder, and clear what killed runs left in it. It is left tidy, whatever happens."""
    with FolderLock(path) as lock:
        folder = OutputFolder(path, lock)
        folder.refuse_links([_WORK])
        folder._refuse_foreign_reports()
        folder._tidy()
        folder._hide_work()
        try:
            yield folder
        except BaseException:
            with suppress(StorageError):  # the first error is the one to tell of
                folder._tidy()
            raise
        folder._tidy()
