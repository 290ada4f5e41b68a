"""Run the product's commands as a user would, and print results as Markdown tables."""

import os
import subprocess
import sys

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

# A child's peak memory starts at its parent's, so a small parent stands between.
MEASURED = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def python(*arguments: object) -> int:
    """Run Python to its end, and return the peak bytes of its largest process."""
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(
        [sys.executable, "-S", "-c", MEASURED, *command],
        capture_output=True,
        text=True,
        env=os.environ | ONE_THREAD,
    )
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr}")
    return int(result.stdout) * 1024


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
