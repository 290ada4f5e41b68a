"""Compile ahead all that a first run would, for an image or before a server starts."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.kernels import compile_notice
from structsum.kernels.cache_folders import INSTALLED_CACHE, cache_root, portable_processor

_PROGRAM = (
    f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; sys.exit(main([]))"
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
    if parser.parse_args(argv).portable:
        return _compile_portable()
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
    print(printable(f"compiled code: {cache_root()}"))
    return DONE


def _compile_portable() -> int:
    """In a new process, since numba chooses its processor once."""
    if (processor := portable_processor()) is None:
        raise StructsumError("portable code needs a processor with AVX2; leave out --portable")
    try:
        INSTALLED_CACHE.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=INSTALLED_CACHE).close()
    except OSError as error:
        raise StructsumError(
            f"cannot write {INSTALLED_CACHE} ({error.strerror}); "
            "run this as the installation's owner, or leave out --portable"
        ) from error
    target = {
        "NUMBA_CACHE_DIR": str(INSTALLED_CACHE),
        "NUMBA_CPU_NAME": processor,
        "NUMBA_CPU_FEATURES": "",
    }
    status = subprocess.call([sys.executable, "-c", _PROGRAM, *sys.path], env=os.environ | target)
    return DONE if status == DONE else FAILED
