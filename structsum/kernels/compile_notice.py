"""The one line that says why a first call is slow.

It is a warning, since Python shows nothing less to a program that has not set up logging.
"""

import logging
from functools import cache

NOTICE = (
    "structsum is compiling for this processor, which takes about half a minute, once; "
    "`structsum compile` does it ahead"
)

log = logging.getLogger("structsum.compiling")  # a program silences it by this name


@cache
def announce_compiling() -> None:
    """Say it, unless this process has."""
    log.warning(NOTICE)
