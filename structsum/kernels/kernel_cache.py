"""Where kernels' machine code is kept between runs, and when it is compiled anew.

numba's own cache watches only the file of the kernel, though constants and other kernels from the
files that it imports are compiled in. It also trusts whatever bytes it finds. This one extends its
private classes, which is why pyproject.toml caps numba's version.
"""

import hashlib
import inspect
import pickle
import re
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

from structsum.kernels.cache_folders import INSTALLED_CACHE, cache_root, portable_processor

_PACKAGES = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (structsum[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


class KernelCache(FunctionCache):
    """One kernel's cache, in a folder that is named for all the source that it depends on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        folder = cache_root() / source_digest(Path(inspect.getfile(function)))
        config: Any = numba.config
        configured, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = configured
        self._cache_file = _CodeFiles(self.cache_path, self._impl.filename_base)
        installed = INSTALLED_CACHE / folder.name / Path(self.cache_path).name
        self._installed = _CodeFiles(str(installed), self._impl.filename_base)

    def _load_overload(self, sig: Any, target_context: Any) -> Any:
        """The code for this very processor, or else the installation's, if it can run here."""
        if (own := super()._load_overload(sig, target_context)) is not None:
            return own
        _, (system, _, _), hashes = self._index_key(sig, target_context.codegen())
        data = self._installed.load((sig, (system, portable_processor(), ""), hashes))
        return None if data is None else self._impl.rebuild(target_context, data)


class _CodeFiles(IndexDataCacheFile):
    """A file for each key (a signature and a processor), named by the key's hash.

    numba numbers its files in an index, with no lock. Two processes that compile at once can then
    take the same number, and leave one key pointing at the other's code.
    """

    def __init__(self, folder: str, kernel_name: str) -> None:
        super().__init__(folder, kernel_name, source_stamp=None)
        self._kernel_name = kernel_name

    def save(self, key: tuple, data: Any) -> None:
        content = self._dump((key, data))
        with self._open_for_write(self._path(key)) as file:
            file.write(_checksum(content) + content)

    def load(self, key: tuple) -> Any:
        """The key's code, or None. Damaged code would load and then crash, so it has a checksum."""
        try:
            stored = Path(self._path(key)).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:4], stored[4:]
        if not content or checksum != _checksum(content):
            return None
        stored_key, data = pickle.loads(content)
        return data if stored_key == key else None  # two classes of tuples may have one name

    def _path(self, key: tuple) -> str:
        digest = hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()[:16]
        return self._data_path(f"{self._kernel_name}.{digest}.nbc")


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


@cache
def source_digest(module: Path) -> str:
    """A hash of a module and of every module of structsum that it imports, however indirectly."""
    found, waiting = set(), [module]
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
