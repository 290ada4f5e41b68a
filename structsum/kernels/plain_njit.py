"""Kernels by numba's own `njit` and cache, for a release of numba that compiler.py does not know.

They give the same results, take longer to compile, and cannot use a wheel's code.
"""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from filelock import BaseFileLock, FileLock
from numba.core import event

from structsum.kernels.cache_folders import cache_root
from structsum.kernels.compile_notice import announce_compiling
from structsum.kernels.source_digest import source_digest


def compile_kernel(function: Callable[..., Any], options: dict, allocates: bool) -> Any:
    """A function that Python calls. Any may allocate here, as only a private option forbids it."""
    # Once the source changes, the folder is another, so numba cannot find stale code.
    folder = str(cache_root() / f"numba-{numba.__version__}" / source_digest(function))
    config: Any = numba.config
    configured, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        dispatcher: Any = numba.njit(cache=True, **options)(function)
    finally:
        config.CACHE_DIR = configured
    if not dispatcher.stats.cache_path.startswith(folder):  # in any other, code may be stale
        return numba.njit(**options)(function)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with _lock(os.getpid()), event.install_listener("numba:compile", _Announcer()):
            return load_or_compile(signature)

    dispatcher.compile = in_turn
    return dispatcher


def compile_inner(function: Callable[..., Any], options: dict) -> Any:
    """A function that only kernels call. It is cached as a part of them."""
    return numba.njit(**options)(function)


@cache
def _lock(process: int) -> BaseFileLock:
    """numba numbers a kernel's files, and two processes that save at once may take one number.

    A forked process must not inherit its parent's lock, hence the argument.
    """
    return FileLock(cache_root() / "compiling.lock")


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        announce_compiling()

    def on_end(self, event: Any) -> None:
        pass
