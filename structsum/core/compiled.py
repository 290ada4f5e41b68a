"""The decorators that compile kernels with numba."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from structsum.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls.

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
    dispatcher: Any = _compiled(function, nogil=True, **options)
    dispatcher._cache = KernelCache(function)  # what `cache=True` does, with our own cache
    return dispatcher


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
