"""The one line that says why a first call is slow.

It is a warning, since Python shows nothing less to a program that has not set up logging.
"""

import logging
import os
import time
from contextlib import suppress

from structsum.kernels.cache_folders import cache_root

NOTICE = (
    "structsum is compiling for this processor, which takes about half a minute, once; "
    "`structsum compile` does it ahead"
)

log = logging.getLogger("structsum.compiling")  # a program silences it by this name

_is_said = False


def announce_compiling() -> None:
    """Say it, unless this process has, or another that writes to the same standard error."""
    global _is_said
    if not log.isEnabledFor(logging.WARNING):
        return
    if _is_first_lately() and not _is_said:
        log.warning(NOTICE)
    _is_said = True


def _is_first_lately() -> bool:
    """Leave a mark for this minute. Of workers that start together, only one can make it."""
    try:
        stream = os.fstat(2)
    except OSError:  # there is no standard error to share
        return True
    folder, minute = cache_root() / "notices", int(time.time() // 60)
    mark, earlier = (
        folder / f"{at}-{stream.st_dev}-{stream.st_ino}" for at in (minute, minute - 1)
    )
    try:
        folder.mkdir(exist_ok=True)
        mark.touch(exist_ok=False)
    except OSError as error:  # in a read-only folder, each process says it
        return not isinstance(error, FileExistsError)
    for old in folder.iterdir():
        if old.name < str(minute - 1):
            with suppress(FileNotFoundError):  # another process was quicker
                old.unlink()
    return not earlier.exists()
