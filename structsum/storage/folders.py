"""What an output folder needs of a store beyond reading and writing whole files."""

import os
import re
import stat
from contextlib import suppress

from structsum.storage.files import is_local, locate, storage_errors, with_slashes
from structsum.storage.permissions import Permissions


def names_in(folder: str) -> list[str]:
    """The names of all that a folder holds, hidden or not. A missing folder holds nothing."""
    store, inner = locate(folder)
    with storage_errors("list", folder), suppress(FileNotFoundError):
        return [os.path.basename(path) for path in store.ls(inner, detail=False)]
    return []


def sizes_in(folder: str) -> dict[str, int]:
    """The bytes of each file in a folder, by name. A missing folder holds none."""
    store, inner = locate(real_path(folder))
    with storage_errors("list", folder), suppress(FileNotFoundError):
        return {
            os.path.basename(each["name"]): each["size"] for each in store.ls(inner, detail=True)
        }
    return {}


def make_closed_folder(folder: str, like: Permissions) -> None:
    """Make a folder on a disk that no one may enter who may not read a file with these."""
    inner = locate(folder)[1]
    with storage_errors("write", folder):
        os.makedirs(inner, mode=0o770 if like.mode & stat.S_IRGRP and not like.acl else 0o700)
        if (made := Permissions.of(inner)).group != like.group or made.acl:
            os.chmod(inner, 0o700)


def move(source: str, target: str, permissions: Permissions | None = None) -> None:
    """Put a file in its place. The target appears whole or not at all, also on an object store."""
    (store, inner_source), (_, inner_target) = locate(source), locate(target)
    with storage_errors("write", target):
        if not is_local(store):
            store.cp_file(inner_source, inner_target)
            store.rm_file(inner_source)
        else:
            os.makedirs(os.path.dirname(inner_target), exist_ok=True)
            if permissions:
                permissions.give_to(inner_source)
            os.replace(inner_source, inner_target)


def remove_matching(folder: str, paths: re.Pattern[str]) -> None:
    """Delete the files whose paths below a folder match, then the matching folders left empty.

    The folder itself has the empty path. Links are not followed.
    """
    store, inner = locate(folder)
    with storage_errors("delete", folder), suppress(FileNotFoundError):
        found = store.find(inner, withdirs=True, detail=True)
        for path, details in sorted(found.items(), reverse=True):
            if details.get("islink") or not paths.fullmatch(path[len(inner) :].strip("/")):
                continue
            if details["type"] != "directory":
                with suppress(FileNotFoundError):
                    store.rm_file(path)
            elif is_local(store):
                with suppress(OSError):  # it holds something of another's
                    os.rmdir(path)


def is_link(path: str) -> bool:
    store, inner = locate(path)
    return is_local(store) and os.path.islink(inner)


def real_path(path: str) -> str:
    """One spelling for each place, whatever links lead there."""
    store, inner = locate(path)
    return (
        with_slashes(os.path.realpath(inner)) if is_local(store) else store.unstrip_protocol(inner)
    )
