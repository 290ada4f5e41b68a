"""Measure how the cost of training grows with the corpus.

    python -m benchmarks.scale CORPORA [DOCUMENTS...]

The documents are variants of cnndm's articles, so this measures cost, not quality.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.commands import header, row
from benchmarks.training_run import featurized, train


def main(corpora: str, *sizes: str) -> None:
    header(
        *("Documents", "Parquet", "Time on two workers", "Rounds", "A round"),
        *("Workers' memory", "Coordinator's processor time", "Its memory"),
    )
    for size in map(int, sizes or (30_000, 100_000, 300_000)):
        with tempfile.TemporaryDirectory() as scratch:
            features = featurized(Path(corpora), size, Path(scratch))
            stored = sum(path.stat().st_size for path in features.glob("features/*"))
            cost = train(features, workers=2)
        row(
            *(f"{size:,}", f"{stored / 1e9:.2f} GB", f"{cost.seconds:.0f} s", cost.rounds),
            *(f"{median(cost.round_seconds):.2f} s", f"{cost.worker_bytes / 1e9:.1f} GB"),
            *(f"{cost.coordinator_seconds:.0f} s", f"{cost.coordinator_bytes / 1e9:.1f} GB"),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
