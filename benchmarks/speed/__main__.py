"""Measure speed and memory, each as a ratio within this run. Use an otherwise idle machine.

    python -m benchmarks.speed CORPORA [SECTION...]

CORPORA holds cnn/ and cnndm/. Every kernel is compiled and loaded before a clock starts, on other
documents than those that are timed.
"""

import argparse
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.speed.beam import beam, groups, memory, ray
from benchmarks.speed.compiling import compiling
from benchmarks.speed.digests import digest
from benchmarks.speed.rouge import rouge
from benchmarks.speed.summarizing import lede, library, long_documents, start, threads
from benchmarks.speed.training import context, training

SECTIONS = (
    *(library, lede, threads, start, compiling, long_documents, digest, rouge),
    *(beam, ray, memory, groups, training, context),
)


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        for name in args.sections or sections:
            sections[name](args.corpora, Path(scratch))


if __name__ == "__main__":
    main()
