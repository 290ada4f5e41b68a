"""Which files of a folder or an archive are passed over by name."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from structsum.core.printable import printable
from structsum.storage.files import absolute

log = logging.getLogger(__name__)

File = TypeVar("File")

_HIDDEN = re.compile(
    r"""
    (^|/) (
        \.(?!/|$)
        | _(?![^/]*=)                     # as in Spark: `_SUCCESS`, but not the partition `_day=1`
        | ~\$                             # Office's mark of a file that is open
        | (Thumbs\.db|desktop\.ini)$
    )
    | _\$folder\$$                        # EMR's mark of a folder
    """,
    re.VERBOSE,
)
_OF_PROGRAMS = re.compile(
    r"_(SUCCESS|work|temporary|delta_log|change_data|checkpoints?|symlink_format_manifest"
    r"|(common_|spark_)?metadata|(started|committed)_.*|_MACOSX|_pycache__|\$folder\$)"
)


def is_hidden(path: str) -> bool:
    """Whether a path below a folder leads through a name that programs keep for themselves."""
    return _HIDDEN.search(path) is not None


def is_passed_over(path: str) -> bool:
    """`is_hidden`, with a warning where people may have chosen the name, as with `_posts`."""
    name = next(filter(is_hidden, path.split("/")), None) if is_hidden(path) else None
    if name and name.startswith("_") and not _OF_PROGRAMS.fullmatch(name):
        _warn_once(name)
    return name is not None


@lru_cache(maxsize=1024)
def _warn_once(name: str) -> None:
    message = "%s is not read, since its name starts with _; to read it, name it as an input"
    log.warning(message, printable(name))


def without_excluded(
    files: Iterable[File], patterns: Sequence[str], path_and_name: Callable[[File], tuple[str, str]]
) -> list[File]:
    """The files that `--exclude` lets through. The log counts the others."""
    files = list(files)
    kept = [
        each for each in files if not (patterns and _is_excluded(*path_and_name(each), patterns))
    ]
    if count := len(files) - len(kept):
        log.info("--exclude passed over %s file%s", f"{count:,}", "" if count == 1 else "s")
    return kept


def _is_excluded(path: str, name: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern fits the end of a file's path, or of a folder's that is in its `name`."""
    places = [path.rsplit("/", up)[0] for up in range(name.count("/") + 1)]
    return any(_compiled(pattern).match(place) for pattern in patterns for place in places)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    from fsspec.utils import glob_translate

    pattern = pattern.replace(os.sep, "/").removeprefix("./").rstrip("/")
    if pattern.startswith(("../", "~/")):
        pattern = absolute(pattern)
    as_glob = glob_translate(re.sub(r"(?<=[^/])\*{2,}|\*{2,}(?=[^/])", "*", pattern))
    return re.compile(rf"(?s:.*/)?(?:{as_glob}|{re.escape(pattern)}\Z)")
