"""What an output folder needs of a store beyond reading and writing whole files."""

import os
from contextlib import suppress

from structsum.storage.files import is_local, locate, storage_errors


def names_in(folder: str) -> list[str]:
    """The names of all that a folder holds, hidden or not. A missing folder holds nothing."""
    store, inner = locate(folder)
    with storage_errors("list", folder), suppress(FileNotFoundError):
        return [os.path.basename(path) for path in store.ls(inner, detail=False)]
    return []


def move(source: str, target: str) -> None:
    """Put a file in its place. The target appears whole or not at all, also on an object store."""
    (store, inner_source), (_, inner_target) = locate(source), locate(target)
    with storage_errors("write", target):
        if not is_local(store):
            store.cp_file(inner_source, inner_target)
            store.rm_file(inner_source)
        else:
            os.makedirs(os.path.dirname(inner_target), exist_ok=True)
            os.replace(inner_source, inner_target)


def remove_folder(folder: str) -> None:
    """Delete a folder and all that it holds, if it is there."""
    store, inner = locate(folder)
    with storage_errors("delete", folder), suppress(FileNotFoundError):
        # Not `store.rm`, which would take a `[` in the path for a wildcard.
        for path, details in sorted(store.find(inner, withdirs=True, detail=True).items())[::-1]:
            if details["type"] != "directory":
                store.rm_file(path)
            elif is_local(store):
                os.rmdir(path)
