"""Where kernels' machine code is kept between runs, and when it is compiled anew.

A file holds one kernel's code for one signature, and is named by a hash of all that the code
depends on. No path is among that, so a file serves in any folder and on any machine that it fits.
numba's own cache also trusts whatever bytes it finds, and numbers its files with no lock. This one
stands in for it, and so serves only the releases that numba_version.py names.
"""

import hashlib
import os
import pickle
import sysconfig
import uuid
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from structsum.kernels.cache_folders import INSTALLED_CACHE, cache_root, portable_processor
from structsum.kernels.source_digest import source_digest

# Those of numba's settings that change the code. A wheel's must not serve a run that checks bounds.
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_TOOLS = numba.__version__, llvmlite.__version__, sysconfig.get_config_var("EXT_SUFFIX")

files_in_use: set[Path] = set()  # what this process has loaded or saved, for a wheel to take


class KernelCache(NullCache):
    """One kernel's files, with the two methods that numba's dispatcher calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if function.__closure__:
            raise TypeError(f"{function.__qualname__} is a closure, whose values no key covers")
        self._name = f"{function.__module__}.{function.__name__}"
        self._source = source_digest(function), function.__code__.co_firstlineno

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """The kernel for this signature, or None if it must be compiled."""
        target_context.refresh()
        for path in self._candidates(sig, target_context.codegen().magic_tuple()):
            if content := _read(path):
                signature, parts = pickle.loads(content)
                if signature == sig:  # two classes of tuples may have one name
                    files_in_use.add(path)
                    return CompileResult._rebuild(target_context, *parts)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address; pass large arrays as arguments")
        path = cache_root() / self._file_name(sig, cres.codegen.magic_tuple())
        parts = cres._replace(type_annotation="")._reduce()  # a listing, with the builder's paths
        try:
            _write(path, serialize.dumps((sig, parts)))
        except OSError as error:
            lost = f"compiled code cannot be kept in {path.parent} ({error.strerror})"
            warnings.warn(f"{lost}, so each process compiles it again", stacklevel=1)
        else:
            files_in_use.add(path)

    def _candidates(self, sig: Any, target: tuple[str, str, str]) -> Iterator[Path]:
        """The installation's file comes first, so that it needs no folder to write in."""
        if processor := portable_processor():
            portable = self._file_name(sig, (target[0], processor, ""))
            yield INSTALLED_CACHE / portable
            yield cache_root() / portable  # left by the build of a wheel
        yield cache_root() / self._file_name(sig, target)

    def _file_name(self, sig: Any, target: tuple[str, str, str]) -> str:
        """`target` is the system, the processor and its features."""
        settings = [getattr(numba.config, name) for name in _SETTINGS]
        key = repr((self._source, sig, target, _TOOLS, settings))
        return f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc"


def _read(path: Path) -> bytes | None:
    """Damaged code would load and then crash, so a file starts with a checksum."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:4], stored[4:]
    return content if checksum == _checksum(content) else None


def _write(path: Path, content: bytes) -> None:
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        unfinished.write_bytes(_checksum(content) + content)
        os.replace(unfinished, path)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
