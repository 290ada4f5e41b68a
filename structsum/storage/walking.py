"""The files that one path names: a file, all that is below a folder, or a glob's matches."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from structsum.storage.files import (
    details_of,
    is_local,
    locate,
)
from structsum.storage.folders import real_path
from structsum.storage.input_file import InputFile, input_file, local_details
from structsum.storage.names import is_hidden, is_passed_over

WILDCARD = re.compile(r"[*?[]")


def files_named_by(path: str, date: str | None) -> list[tuple[str, InputFile]]:
    """The files that one path names, each after its real path."""
    if not path:  # an unset shell variable must not mean the current folder
        return []
    store, template = locate(path)
    pattern = template.replace("{date}", date or "{date}").rstrip("/") or "/"
    # A path that exists is taken as it is, so that `a[1].txt` is no glob.
    if details := details_of(store, pattern):
        found = dict(_files_at(store, pattern, details))
        fixed = pattern + "/" if details["type"] == "directory" else pattern
    elif WILDCARD.search(pattern):
        fixed = WILDCARD.split(pattern)[0]
        found = dict(_matches(store, pattern, start=fixed.rfind("/") + 1))
    else:
        return []
    if date:
        fixed = min(fixed, template.split("{date}")[0] if "{date}" in template else fixed, key=len)
    start = fixed.rfind("/") + 1
    files = {inner: input_file(store, inner, found[inner], inner[start:]) for inner in found}
    return [(found[inner].get("real", files[inner].path), files[inner]) for inner in sorted(found)]


def _matches(store: Any, pattern: str, start: int) -> Iterator[tuple[str, dict]]:
    wants_hidden = is_hidden(pattern[start:])
    for match, details in store.glob(pattern, detail=True).items():
        if wants_hidden or not is_passed_over(match[start:]):
            yield from _files_at(store, match, details)


def _files_at(store: Any, path: str, details: dict) -> Iterator[tuple[str, dict]]:
    """The file itself, or those in the folder that are not hidden."""
    if is_local(store):
        yield from _local_files(path, real_path(path), above=())
    elif details["type"] != "directory":
        yield path, details
    else:
        for inner, found in store.find(path, detail=True).items():
            is_folder_marker = inner.endswith("/") or found["type"] == "directory"
            if not is_folder_marker and not is_passed_over(inner[len(path) :]):
                yield inner, found


def _local_files(path: str, real: str, above: tuple[str, ...]) -> Iterator[tuple[str, dict]]:
    # fsspec's own walk passes over linked and unreadable folders without a word.
    if os.path.isdir(path):
        if real not in above:
            for entry in list(os.scandir(path)):
                if not is_passed_over(entry.name):
                    inner = posixpath.join(real, entry.name)
                    inner = real_path(inner) if entry.is_symlink() else inner
                    yield from _local_files(posixpath.join(path, entry.name), inner, (*above, real))
    elif os.path.isfile(path) or not os.path.exists(path):  # a broken link fails when it is read
        yield path, local_details(path) | {"real": real}
    elif not above:
        raise OSError("it is a pipe or a device; save the input to a file")
