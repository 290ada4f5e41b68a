"""The two places where compiled code is kept: the user's own folder, and the installation."""

import os
import platform
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

from structsum.core.errors import StructsumError

# Beside the package, as numpy.libs is. It comes with the wheel, and may be read-only.
INSTALLED_CACHE = Path(__file__).parents[2] / "structsum.compiled"

# Level 3 of the x86-64 psABI, in LLVM's names: Haswell and Excavator, and what came after them.
_LEVEL_3 = "cx16 sahf popcnt sse3 sse4.1 sse4.2 ssse3 avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave"


@cache
def cache_root() -> Path:
    """The first folder that is ours to write in. It holds code, so nobody else's will do."""
    if preferred := os.environ.get("NUMBA_CACHE_DIR"):
        try:
            Path(preferred).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StructsumError(f"NUMBA_CACHE_DIR cannot be made: {error}") from error
        return Path(preferred)
    # Windows has no user ids, and gives each user a temporary folder of their own.
    user = os.getuid() if hasattr(os, "getuid") else None
    temporary = Path(tempfile.gettempdir(), f"structsum-{user}")
    for folder in (platformdirs.user_cache_path("structsum"), temporary):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            continue
        if user in (None, folder.lstat().st_uid) and os.access(folder, os.W_OK):
            return folder
    raise StructsumError("no folder for compiled code is writable: set NUMBA_CACHE_DIR to one")


@cache
def portable_processor() -> str | None:
    """LLVM's name for what the installation's code is for, or None if this one cannot run that."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic"
    from numba.core.codegen import get_host_cpu_features

    present = set(get_host_cpu_features().split(","))
    return "x86-64-v3" if {f"+{name}" for name in _LEVEL_3.split()} <= present else None
