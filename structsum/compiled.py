"""How kernels are compiled, and where their machine code is kept between runs."""

import hashlib
import inspect
import logging
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from structsum.errors import StructsumError

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may call the compiled code of its own folder.

    It may not allocate or return an array. In exchange numba counts no references to its
    arguments, which would cost more than the work.
    """
    return _cached(function, _nrt=False)


def fused_kernel(function: Function) -> Function:
    """A `kernel` that may multiply and add in one instruction."""
    return _cached(function, _nrt=False, fastmath={"contract"})


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that makes arrays of its own."""
    return _cached(function, _nrt=True)


def inner(function: Function) -> Function:
    """A `kernel` that only other kernels call."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True)


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def _cached(function: Function, **options: Any) -> Function:
    # numba sees a change to a kernel's own file, but not to a kernel that it calls in another.
    folder = _cache_root() / _digest(Path(inspect.getfile(function)).parent)
    config: Any = numba.config
    configured, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return _compiled(function, cache=True, nogil=True, **options)
    finally:
        config.CACHE_DIR = configured


@cache
def _digest(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    kernels = b"".join(source for source in sources if b"structsum.compiled" in source)
    return hashlib.sha256(Path(__file__).read_bytes() + kernels).hexdigest()[:12]


@cache
def _cache_root() -> Path:
    """The first folder that is ours to write in. It holds code, so nobody else's will do."""
    preferred = os.environ.get("NUMBA_CACHE_DIR")
    if preferred:
        return Path(preferred)
    temporary = Path(tempfile.gettempdir(), f"structsum-{os.getuid()}")
    for folder in (platformdirs.user_cache_path("structsum"), temporary):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            continue
        if folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK):
            return folder
    raise StructsumError("no folder for compiled code is writable: set NUMBA_CACHE_DIR to one")


class _Announcer(event.Listener):
    """Says once why a first run is slow."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("structsum."):
            self.said = True
            log.info("compiling for this processor, which takes up to half a minute, once")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
