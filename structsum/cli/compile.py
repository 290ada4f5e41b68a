"""Compile ahead all that a first run would. An installed wheel already holds that code."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError
from structsum.kernels import compile_notice
from structsum.kernels.cache_folders import INSTALLED_CACHE, portable_processor
from structsum.kernels.numba_version import TESTED_NUMBA, is_tested_numba

_PROGRAM = (
    f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _fill, run_command; "
    "sys.exit(run_command(_fill, sys.argv[1:2]))"
)

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_compile, argv)


def _compile(argv: Sequence[str]) -> int:
    parser = Parser("compile", __doc__, "structsum compile --portable")
    parser.add_argument(
        "--portable",
        action="store_true",
        help="keep it in the installation, for every user and for other processors than this one",
    )
    if not parser.parse_args(argv).portable:
        _warm_up()
    elif lack := lack_for_portable_code():
        raise StructsumError(f"portable code needs {lack}; leave out --portable")
    elif not compile_portable(INSTALLED_CACHE):
        return FAILED
    print("nothing is left to compile")
    return DONE


def lack_for_portable_code() -> str | None:
    """What `compile_portable` needs and does not have here, if anything."""
    if not is_tested_numba():
        return f"numba {TESTED_NUMBA}"
    return None if portable_processor() else "a processor with AVX2"


def compile_portable(folder: Path) -> bool:
    """Fill a folder with the code that a wheel holds, and say whether that worked.

    It runs in a new process, since numba chooses its processor once.
    """
    try:
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StructsumError(
            f"cannot write {folder} ({error.strerror}); "
            "run this as the installation's owner, or leave out --portable"
        ) from error
    target = {"NUMBA_CPU_NAME": str(portable_processor()), "NUMBA_CPU_FEATURES": ""}
    command = [sys.executable, "-c", _PROGRAM, str(folder), *sys.path]
    return subprocess.call(command, env=os.environ | target) == DONE


def _fill(argv: Sequence[str]) -> int:
    """The code passes through the user's cache, so a later build compiles only what has changed."""
    from structsum.kernels.kernel_cache import files_in_use

    [folder] = map(Path, argv)
    _warm_up()
    for path in files_in_use:
        if path.parent != folder:
            shutil.copyfile(path, folder / path.name)
    return DONE


def _warm_up() -> None:
    from structsum.cli.warm_up import warm_ups

    # What a training on made-up documents logs would mean nothing to the user.
    unheard = [compile_notice.log, logging.getLogger("structsum.learning")]
    levels = [logger.level for logger in unheard]
    try:
        for logger in unheard:
            logger.setLevel(logging.ERROR)
        for name, warm_up in warm_ups().items():
            log.info("compiling %s", name)
            warm_up()
    finally:
        for logger, level in zip(unheard, levels, strict=True):
            logger.setLevel(level)
