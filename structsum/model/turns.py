"""Threads take turns at short texts.

Every kernel gives up the interpreter's lock. On a short text it runs for less time than handing
that lock over takes, so eight threads together would do under half the work of one.
"""

import os
import threading
from contextlib import AbstractContextManager, nullcontext

SHORT_TEXT = 15_000  # characters; on longer ones, a second thread gains

_turn = threading.RLock()


def turn_for(text: str) -> AbstractContextManager[object]:
    """What to hold while this text is summarized by itself."""
    return _turn if len(text) < SHORT_TEXT else nullcontext()


def _renew() -> None:
    """A forked child lacks the thread that had the turn, and would wait for it for ever."""
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)
