"""One run at a time in a folder, on a disk or an object store.

A run leaves a claim, then looks for the claims of others, and withdraws if it sees a live one. Of
two runs that start together at least one sees the other, so this needs no atomic operation. The
claim's name says who made it, so even a run killed half-way through writing it can be recognized.
"""

import os
import random
import re
import socket
import threading
import time
import uuid
import zlib
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Self

import psutil

from structsum.core.errors import StructsumError, UsageError
from structsum.storage.files import (
    StorageError,
    exists,
    is_folder,
    locate,
    open_file,
    remove,
    storage_errors,
)
from structsum.storage.folders import names_in
from structsum.storage.manifest import path_in

RENEWAL = timedelta(seconds=30)
EXPIRY = timedelta(minutes=4)
LATEST = timedelta(minutes=1)  # a claim dated further ahead is from before a clock was set right
_RETRIES = 3
_CLAIM = re.compile(r"\.lock-(?P<host>.*)-(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-[0-9a-f]{8}")


class FolderLock:
    """Held within a `with` block, and renewed by a thread all the while."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        host = re.sub(r"[^\w.-]", "_", socket.gethostname())
        self._name = f".lock-{host}-{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
        self._claim = path_in(folder, self._name)
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        if exists(self._folder) and not is_folder(self._folder):
            raise UsageError(f"{self._folder} is a file; name a folder for the output")
        holder = self._try_to_claim()
        for _ in range(_RETRIES):
            if holder:
                time.sleep(random.uniform(0, 0.3))  # both may have withdrawn: let one be first
                holder = self._try_to_claim()
        if holder:
            raise StructsumError(
                f"{self._folder} is locked by process {holder['pid']} on {holder['host']}; wait "
                "for that run to end (a killed run's lock lapses within five minutes)"
            )
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._renewer.join()
        remove(self._claim)

    def is_held(self) -> bool:
        """False if this run stood still for so long that another took the folder."""
        return exists(self._claim)

    def _try_to_claim(self) -> re.Match[str] | None:
        """Take the lock, or return the claim of the run that has it."""
        try:
            self._write_claim()
            holder = next(filter(self._is_live, self._other_claims()), None)
        except BaseException:
            with suppress(StorageError):
                remove(self._claim)
            raise
        if holder:
            remove(self._claim)
        return holder

    def _other_claims(self) -> list[re.Match[str]]:
        others = (name for name in names_in(self._folder) if name != self._name)
        return [claim for claim in map(_CLAIM.fullmatch, others) if claim]

    def _is_live(self, claim: re.Match[str]) -> bool:
        """Whether the claim still counts. One that has lapsed is removed."""
        path = path_in(self._folder, claim[0])
        has_ended = claim["machine"] == _machine() and not _is_running(int(claim["pid"]))
        # Both times are the store's, so the machines' clocks need not agree.
        now, renewed = _modified(self._claim), _modified(path)
        if renewed and (has_ended or (now and not -LATEST <= now - renewed <= EXPIRY)):
            remove(path)
            return False
        return bool(renewed)

    def _write_claim(self) -> None:
        with open_file(self._claim, "wb") as file:
            file.write(b"A structsum run is writing to this folder.\n")

    def _keep_renewing(self) -> None:
        while not self._released.wait(RENEWAL.total_seconds()):
            with suppress(StorageError):  # the next try may work, and publishing checks the lock
                if self.is_held():
                    self._write_claim()


def _machine() -> str:
    """Equal for two processes only if they see the same process ids, which containers do not."""
    identity = socket.gethostname()
    with suppress(OSError):  # Linux alone has these
        identity += os.readlink("/proc/self/ns/pid")
        with open("/proc/sys/kernel/random/boot_id") as boot:
            identity += boot.read()
    return f"{zlib.crc32(identity.encode()):08x}"


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _modified(path: str) -> datetime | None:
    store, inner = locate(path)
    with storage_errors("read", path), suppress(FileNotFoundError):
        return store.modified(inner)
    return None
