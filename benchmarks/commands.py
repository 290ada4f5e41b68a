"""Run the product's commands as a user would, and print results as Markdown tables."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Run(NamedTuple):
    seconds: float
    peak_bytes: int  # of its largest process
    output: str


def python(*arguments) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | ONE_THREAD,
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{process.args} failed:\n{output}")
    return Run(time.perf_counter() - began, usage.ru_maxrss * 1024, output)


def row(*cells) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
