"""A lock that lets one thread at a time summarize a short text.

Every kernel gives up the interpreter's lock. On a short text it runs for less time than handing
that lock over takes, so eight threads together would do under half the work of one.
"""

import os
import threading
from contextlib import AbstractContextManager, nullcontext

SHORT_TEXT = 15_000  # characters; on longer ones, a second thread gains

_lock = threading.RLock()


def lock_for(text: str) -> AbstractContextManager[object]:
    """What to hold while this text is summarized by itself."""
    return _lock if len(text) < SHORT_TEXT else nullcontext()


def _renew() -> None:
    """A forked child lacks the thread that held the lock, and would wait for it for ever."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)
