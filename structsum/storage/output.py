"""The output folder, where a killed run never harms a finished one.

A run writes under `_work/`. Publishing moves its shards in and then replaces the manifest, which
is the one step that commits. All that remains after it, putting the reports in place and deleting
earlier shards, is `_tidy`: it goes by the manifest alone, so the next run finishes it if need be.
"""

import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from structsum.core.errors import StructsumError, UsageError
from structsum.storage.files import StorageError, exists, is_folder, read_bytes, remove, write_bytes
from structsum.storage.folders import move, names_in, remove_folder
from structsum.storage.lock import FolderLock
from structsum.storage.manifest import (
    MANIFEST,
    SHARD_KINDS,
    SHARD_NAME,
    Manifest,
    find_manifest,
    path_in,
)

REPORT_JSON = "report.json"
REPORT_HTML = "report.html"
_REPORTS = (REPORT_JSON, REPORT_HTML)
_WORK = "_work"


class OutputFolder:
    """A locked folder, as `open_output` gives it."""

    def __init__(self, path: str, lock: FolderLock) -> None:
        self.path = path
        self.manifest = find_manifest(path)
        # Of this attempt alone: a cluster's workers can outlive the command that started them.
        self.work = path_in(path, f"{_WORK}/{uuid.uuid4().hex}")
        self._lock = lock

    def is_whole(self) -> bool:
        """Whether the folder is finished, and nothing has been taken out of it since."""
        if not self.manifest:
            return False
        return {*self.manifest.shards, *_REPORTS} <= {*self._shards(), *names_in(self.path)}

    def publish(
        self, manifest: Manifest, drafts: Mapping[str, str], reports: Mapping[str, bytes]
    ) -> None:
        """Make a run the folder's result. `drafts` has the path of each shard under `work`."""
        self._check_lock()
        for name, content in reports.items():
            write_bytes(self._waiting_report(manifest, name), content)
        write_bytes(path_in(self.work, MANIFEST), manifest.to_json())
        if self.manifest and self.manifest.run_id == manifest.run_id:
            # A broken folder is being mended with shards of the same names.
            remove(path_in(self.path, MANIFEST))
        with ThreadPoolExecutor() as pool:  # on an object store each move is a slow copy
            list(pool.map(lambda name: move(drafts[name], path_in(self.path, name)), drafts))
        self._check_lock()
        move(path_in(self.work, MANIFEST), path_in(self.path, MANIFEST))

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
        if not self._lock.is_held():
            return
        self.manifest = find_manifest(self.path)
        if self.manifest:
            for name in _REPORTS:
                if exists(waiting := self._waiting_report(self.manifest, name)):
                    move(waiting, path_in(self.path, name))
        for shard in set(self._shards()).difference(self.manifest.shards if self.manifest else ()):
            remove(path_in(self.path, shard))
        remove_folder(path_in(self.path, _WORK))

    def _shards(self) -> list[str]:
        return [
            f"{kind}/{name}"
            for kind in SHARD_KINDS
            for name in names_in(path_in(self.path, kind))
            if SHARD_NAME.fullmatch(name)
        ]

    def _waiting_report(self, manifest: Manifest, name: str) -> str:
        return path_in(self.path, f"{_WORK}/{manifest.run_id}-{name}")


@contextmanager
def open_output(path: str) -> Iterator[OutputFolder]:
    """Lock a folder, and clear what killed runs left in it. It is left tidy, whatever happens."""
    if exists(path) and not is_folder(path):
        raise UsageError(f"{path} is a file; name a folder for the output")
    with FolderLock(path) as lock:
        folder = OutputFolder(path, lock)
        folder._refuse_foreign_reports()
        folder._tidy()
        try:
            yield folder
        except BaseException:
            with suppress(StorageError):  # the first error is the one to tell of
                folder._tidy()
            raise
        folder._tidy()
