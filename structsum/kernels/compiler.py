"""numba's compiler, without the work that it would do twice or for nothing.

Left to itself, numba optimizes each function and turns it into machine code, and does both again
in every caller. Here that happens once, in the kernel that Python calls. These classes extend
private ones, so they serve only the releases that numba_version.py names. Other users of numba in
the same process get none of this.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, cast

from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from structsum.kernels.compile_notice import announce_compiling
from structsum.kernels.kernel_cache import KernelCache

_PYTHON_WRAPPER = "_ZN7cpython"  # how numba names the function that unpacks Python's arguments
_OPTIONS = {"nopython": True, "no_cfunc_wrapper": True}


def compile_kernel(function: Callable[..., Any], options: dict, allocates: bool) -> Any:
    """A function that Python calls. References to arrays are counted only if it allocates."""
    dispatcher: Any = KernelDispatcher(function, {}, _OPTIONS | options | {"_nrt": allocates})
    dispatcher._cache = KernelCache(function)  # what `cache=True` does, with our own cache
    return dispatcher


def compile_inner(function: Callable[..., Any], options: dict) -> Any:
    """A function that only kernels call."""
    private = {"_nrt": False, "no_cpython_wrapper": True}
    return InnerDispatcher(function, {}, _OPTIONS | options | private)


class KernelDispatcher(CPUDispatcher):
    """A function that Python calls."""

    def __init__(self, function: Callable[..., Any], variables: dict, options: dict) -> None:
        super().__init__(function, variables, options, _KernelCompiler)
        self._read_only_signatures: set[tuple] = set()

    def _compile_for_args(self: Any, *args: Any) -> Any:
        """Read-only arrays, as from Arrow or Ray, get the same machine code as writable ones."""
        given = tuple(map(self.typeof_pyval, args))
        writable = tuple(map(_writable, given))
        with global_compiler_lock:
            entry_point = self.compile(writable)
            if given != writable and given not in self._read_only_signatures:
                self._read_only_signatures.add(given)
                self._insert([kind._code for kind in given], entry_point, False)
        return entry_point


class InnerDispatcher(CPUDispatcher):
    """A function that has no machine code but as a part of its callers."""

    def __init__(self, function: Callable[..., Any], variables: dict, options: dict) -> None:
        super().__init__(function, variables, options, _InnerCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile `f(1)`, `f(2)` and `f(n)` apart. LLVM folds constants anyway."""
        general = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), general)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


class _Compiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.typingctx = _RememberingTyper(self.state.typingctx, self.state.flags)

    def define_pipelines(self) -> list:
        [pipeline] = super().define_pipelines()
        if not self.state.flags.nrt:  # these two passes serve only code that makes arrays or lists
            idle = (InlineClosureLikes, NopythonRewrites)
            pipeline.passes = [each for each in pipeline.passes if each[0] not in idle]
        return [pipeline]


class _KernelCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        announce_compiling()
        self.state.library = _KernelCode(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _collector_paused():
            return super().compile_extra(function)


class _InnerCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _InnerCode(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # Callers find a function by its entry point. This one has none, so any key will do.
        self.state.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])
        return result._replace(entry_point=result.fndesc)


class _RememberingTyper:
    """numba's typing context, which tries dozens of templates for each `+` that it meets."""

    _signatures: ClassVar[dict[tuple, Any]] = {}

    def __init__(self, context: Any, flags: Any) -> None:
        self._context, self._flags = context, (flags.nrt, str(flags.fastmath))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        key = self._flags, function, tuple(args), tuple(dict(kws).items())
        if self._signatures.get(key) is None:
            self._signatures[key] = self._context.resolve_function_type(function, args, kws)
        return self._signatures[key]


class _InnerCode(JITCodeLibrary):
    """A function's LLVM code as numba wrote it, and a list of what it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _KernelCode(JITCodeLibrary):
    """A kernel and all that it calls, optimized as one module."""

    _optimize_functions = _InnerCode._optimize_functions

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_PYTHON_WRAPPER):  # long, and nothing but calls to Python
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        # The linker takes only what is already referred to, so callers go first.
        self._linking_libraries = list(reversed(_callees_first(self, {})))
        super().finalize()

    def _optimize_final_module(self) -> None:
        """numba runs a cheap round first, to drop reference counts that kernels do not have."""
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":  # LLVM may then drop unused arguments
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _writable(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return kind.copy(readonly=False)
    if isinstance(kind, types.BaseTuple):
        named = getattr(kind, "instance_class", None)
        return types.BaseTuple.from_types([_writable(each) for each in cast(Any, kind)], named)
    return kind


def _callees_first(code: Any, found: dict[Any, None]) -> dict[Any, None]:
    for callee in code._linking_libraries:
        if callee not in found:
            if isinstance(callee, _InnerCode):  # any other has its callees linked in
                _callees_first(callee, found)
            found[callee] = None
    return found


@contextmanager
def _collector_paused() -> Iterator[None]:
    """numba makes millions of objects, and searching them for cycles is a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
