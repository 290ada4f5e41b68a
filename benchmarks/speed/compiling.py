"""What a machine's first call costs, when no kernel is compiled yet."""

import os
import resource
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.commands import header, python, row
from benchmarks.speed.summarizing import texts
from structsum.kernels.cache_folders import INSTALLED_CACHE

CALLS = {
    "`structsum.summarize`": "import structsum, sys; structsum.summarize(open(sys.argv[1]).read())",
    "`structsum compile`": "import structsum.cli, sys; sys.exit(structsum.cli.main(['compile']))",
}


def compiling(corpora: Path, scratch: Path) -> None:
    """Each call in a new process with an empty cache, and then in another with the filled one."""
    if INSTALLED_CACHE.exists():
        raise SystemExit(f"nothing would be compiled while {INSTALLED_CACHE} is there")
    article = scratch / "article.txt"
    article.write_text(texts(corpora, "test")[0])
    header("CPU time of a new process", "The first on a machine", "A later one")
    for name, program in CALLS.items():
        with patch.dict(os.environ, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch)):
            row(name, *(f"{cpu_seconds('-c', program, article):.1f} s" for _ in range(2)))


def cpu_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    python(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
