"""What the first call after an install costs, against a later one."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.commands import ONE_THREAD, header, python, row
from benchmarks.speed.summarizing import texts
from structsum.kernels.cache_folders import INSTALLED_CACHE

ROOT = Path(__file__).parents[2]
PROGRAM = "import structsum, sys; structsum.summarize(sys.stdin.read())"
LATER_PROCESSES = 3


def compiling(corpora: Path, scratch: Path) -> None:
    """In a new light install with an empty cache, and again without the code of its wheel."""
    environment, article = install(scratch), texts(corpora, "test")[0]
    header("CPU time of a process that summarizes one text", "The first", "A later one", "Ratio")
    row("After an install", *first_and_later(environment, article))
    shutil.rmtree(*environment.rglob(INSTALLED_CACHE.name))
    row("Where the wheel's code does not fit", *first_and_later(environment, article))


def install(scratch: Path) -> Path:
    """A new environment with structsum-lite, and with bytecode as pip would make it."""
    folder, pins = Path(tempfile.mkdtemp(dir=scratch)), ROOT / "constraints.txt"
    environment = folder / "environment"
    python("-m", "uv", "build", "--wheel", "-b", pins, "--out-dir", folder, ROOT / "infra/lite")
    python("-m", "uv", "venv", "--python", sys.executable, environment)
    flags = "--python", environment, "--compile-bytecode", "-c", pins
    python("-m", "uv", "pip", "install", *flags, *folder.glob("*.whl"))
    return environment


def first_and_later(environment: Path, article: str) -> list[str]:
    cache = tempfile.mkdtemp(dir=environment.parent)
    first, *others = (cpu_seconds(environment, cache, article) for _ in range(1 + LATER_PROCESSES))
    later = median(others)
    return [f"{first:.2f} s", f"{later:.2f} s", f"{first / later:.2f}×"]


def cpu_seconds(environment: Path, cache: str, article: str) -> float:
    command = [environment / "bin/python", "-I", "-c", PROGRAM]  # -I keeps this checkout out
    variables = os.environ | ONE_THREAD | {"NUMBA_CACHE_DIR": cache}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=article, text=True, env=variables, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
