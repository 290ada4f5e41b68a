"""The decorators that compile kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.core import config

from structsum.kernels.compiler import InnerDispatcher, KernelDispatcher
from structsum.kernels.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_IS_INTERPRETED = cast(Any, config).DISABLE_JIT  # NUMBA_DISABLE_JIT=1, for a debugger
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls.

    It may not allocate or return an array. In exchange numba counts no references to its
    arguments, which would cost more than the work. It takes read-only arrays as if they were
    writable, so it must write only to those that its caller made for that.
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
    if _IS_INTERPRETED:
        return function
    options = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, InnerDispatcher(function, {}, options))


def _cached(function: Function, **options: Any) -> Function:
    if _IS_INTERPRETED:
        return function
    dispatcher: Any = KernelDispatcher(function, {}, _OPTIONS | {"nogil": True} | options)
    dispatcher._cache = KernelCache(function)  # what `cache=True` does, with our own cache
    return dispatcher
