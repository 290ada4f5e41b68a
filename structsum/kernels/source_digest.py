"""A hash of all the source that a kernel's machine code depends on.

numba's own cache watches only the file of the kernel, though constants and other kernels from the
files that it imports are compiled in.
"""

import hashlib
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGES = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (structsum[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
# compiled.py imports one or the other under a condition, which `_IMPORT` does not see.
_COMPILERS = [Path(__file__).with_name(name) for name in ("compiler.py", "plain_njit.py")]


def source_digest(function: Callable[..., Any]) -> str:
    """A hash of its module and of every module of structsum that it imports, however indirectly.

    It is the same wherever the package lies.
    """
    return _digest(Path(inspect.getfile(function)))


@cache
def _digest(module: Path) -> str:
    found, waiting = set(), [module, *_COMPILERS]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imported(path)
    return hashlib.sha256(b"".join(map(_source, sorted(found)))).hexdigest()[:12]


@cache
def _source(module: Path) -> bytes:
    return module.read_bytes()


@cache
def _imported(module: Path) -> list[Path]:
    return [path for path in _named_in_imports(module) if path.is_file()]


def _named_in_imports(module: Path) -> Iterator[Path]:
    for package, names in _IMPORT.findall(_source(module)):
        place = _PACKAGES.joinpath(*package.decode().split("."))
        if place.is_dir():
            yield from (place / f"{name}.py" for name in re.findall(r"\w+", names.decode()))
        else:
            yield place.with_suffix(".py")
