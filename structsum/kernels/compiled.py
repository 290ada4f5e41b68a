"""The decorators that compile kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from structsum.core.errors import StructsumError
from structsum.kernels.numba_version import is_tested_numba

if cast(Any, numba.config).DISABLE_JIT:  # hashes overflow in Python, and some steps are LLVM only
    raise StructsumError("structsum runs only as compiled code: unset NUMBA_DISABLE_JIT")

if is_tested_numba():
    from structsum.kernels.compiler import compile_inner, compile_kernel
else:
    from structsum.kernels.plain_njit import compile_inner, compile_kernel

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy"}
_KERNEL_OPTIONS = _OPTIONS | {"nogil": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls.

    It may not allocate or return an array. In exchange numba counts no references to its
    arguments, which would cost more than the work. It takes read-only arrays as if they were
    writable, so it must write only to those that its caller made for that.
    """
    return compile_kernel(function, _KERNEL_OPTIONS, allocates=False)


def fused_kernel(function: Function) -> Function:
    """A `kernel` that may multiply and add in one instruction."""
    return compile_kernel(function, _KERNEL_OPTIONS | {"fastmath": {"contract"}}, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """A `kernel` that makes arrays of its own."""
    return compile_kernel(function, _KERNEL_OPTIONS, allocates=True)


def inner(function: Function) -> Function:
    """A `kernel` that only other kernels call."""
    return compile_inner(function, _OPTIONS)
