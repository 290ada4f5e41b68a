"""One digest of few documents, and of many."""

import tracemalloc
from functools import partial
from pathlib import Path

import structsum
from benchmarks.commands import header, row
from benchmarks.speed.summarizing import texts
from benchmarks.speed.timing import best_of

SIZES = (10, 100, 1000)


def digest(corpora: Path, scratch: Path) -> None:
    """The memory is what the call allocates, on top of the texts and the loaded model."""
    model, articles = structsum.load("general"), texts(corpora, "test")
    model.digest(texts(corpora, "validation")[:10], words=100)
    calls = {size: partial(model.digest, articles[:size], words=100) for size in SIZES}
    header("One digest of 100 words", "Words read", "Time", "Peak memory")
    for size, took in best_of(3, calls).items():
        tracemalloc.start()
        calls[size]()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        words = sum(len(text.split()) for text in articles[:size])
        row(f"{size:,} articles", f"{words:,}", f"{1000 * took:,.0f} ms", f"{peak / 1e6:,.0f} MB")
