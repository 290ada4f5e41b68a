"""Compare the sentence splitter with nupunkt: their speed, and where they disagree.

    python -m benchmarks.splitter CORPORA [--show 50 --seed 1]

CORPORA holds `cnn` and `bbc`. nupunkt is given one paragraph at a time, and paragraph ends are not
counted, since no splitter can miss them.
"""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import nupunkt

from benchmarks.commands import header, row
from structsum.text.characters import encode
from structsum.text.sentences import sentence_spans

FILES = ("cnn/train.jsonl.gz", "cnn/validation.jsonl.gz", "bbc/all.jsonl.gz")
BATCH = 256
CONTEXT = 60

Boundary = tuple[int, int]  # a text's number, and where one of its sentences ends


def ours(texts: list[str]) -> tuple[set[Boundary], float]:
    """The boundaries, and the CPU seconds that finding them took."""
    boundaries, seconds = set(), 0.0
    for first in range(0, len(texts), BATCH):
        began = time.process_time()
        characters = encode(texts[first : first + BATCH])
        spans = sentence_spans(characters)
        seconds += time.process_time() - began
        for i, offset in enumerate(characters.offsets[:-1]):
            ends = spans.ends[spans.offsets[i] : spans.offsets[i + 1]] - offset
            boundaries.update((first + i, end) for end in ends.tolist())
    return boundaries, seconds


def theirs(texts: list[str]) -> tuple[set[Boundary], float]:
    boundaries = set()
    began = time.process_time()
    for number, text in enumerate(texts):
        offset = 0
        for paragraph in text.split("\n\n"):
            for _, end in nupunkt.sentence_spans(paragraph):
                boundaries.add((number, offset + len(paragraph[:end].rstrip())))
            offset += len(paragraph) + 2
    return boundaries, time.process_time() - began


def within_paragraphs(texts: list[str], boundaries: set[Boundary]) -> set[Boundary]:
    return {(i, end) for i, end in boundaries if texts[i][end:].partition("\n\n")[0].strip()}


def compare(path: Path) -> list[str]:
    """Print one row of the table, and return the disagreements in their context."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    found, speeds = [], []
    for split in (ours, theirs):
        split(["Load it. Then time it."])
        boundaries, seconds = split(texts)
        found.append(within_paragraphs(texts, boundaries))
        speeds.append(megabytes / seconds)
    mine, other = found
    agreement = 2 * len(mine & other) / (len(mine) + len(other))
    cuts = map(len, (mine & other, mine - other, other - mine))
    row(f"{path.parent.name}/{path.name}", *cuts, f"{agreement:.4f}", *map("{:.1f}".format, speeds))
    return [
        f"{'structsum' if (i, end) in mine else 'nupunkt':>9} cuts "
        f"{texts[i][max(0, end - CONTEXT) : end] + '¦' + texts[i][end : end + CONTEXT]!r}"
        for i, end in sorted(mine ^ other)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print this many disagreements")
    parser.add_argument("--seed", type=int, default=0, help="which ones")
    args = parser.parse_args()
    header("Corpus", "Both cut", "Only ours", "Only nupunkt", "Agreement F1", "MB/s", "Theirs")
    disagreements = [line for name in FILES for line in compare(args.corpora / name)]
    random.Random(args.seed).shuffle(disagreements)
    print(*sorted(disagreements[: args.show]), sep="\n")


if __name__ == "__main__":
    main()
