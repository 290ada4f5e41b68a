"""Score the sentence splitter in each language, and compare it with nupunkt on English news.

    python -m benchmarks.splitter CORPORA [--show 50 --seed 1]

CORPORA holds `splitting`, `cnn` and `bbc`. `splitting` has a file for each language, whose records
give a `text` and its sentences as `gold_split`. nupunkt is given one paragraph at a time. The ends
of paragraphs and texts are not counted, since no splitter can miss them.
"""

import argparse
import gzip
import json
import random
import time
from pathlib import Path
from typing import Any

import nupunkt

from benchmarks.commands import header, row
from structsum.text.characters import encode
from structsum.text.sentences import sentence_spans
from structsum.text.tokens import tokenize

FILES = ("cnn/train.jsonl.gz", "cnn/validation.jsonl.gz", "bbc/all.jsonl.gz")
BATCH = 256
ROUNDS = 7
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


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def counts_and_f1(mine: set[Boundary], other: set[Boundary]) -> tuple[int, int, int, str]:
    """How many boundaries are in both sets, only in mine and only in the other, and their F1."""
    both = len(mine & other)
    return both, len(mine - other), len(other - mine), f"{2 * both / (len(mine) + len(other)):.4f}"


def score_language(path: Path) -> None:
    """Print how well the boundaries agree with the gold ones."""
    documents = records(path)
    texts = [document["text"] for document in documents]
    gold = set()
    for number, document in enumerate(documents):
        end = 0
        for sentence in map(str.strip, document["gold_split"]):
            end = document["text"].index(sentence, end) + len(sentence)
            gold.add((number, end))
    found, gold = (within_paragraphs(texts, each) for each in (ours(texts)[0], gold))
    row(path.name.partition(".")[0], *counts_and_f1(found, gold))


def time_with_tokens(path: Path) -> None:
    """Print the least CPU time that splitting and tokenizing take, over several rounds."""
    texts = [document["text"] for document in records(path)]
    seconds = 0.0
    for first in range(0, len(texts), BATCH):
        rounds = []
        for _ in range(ROUNDS):
            began = time.process_time()
            characters = encode(texts[first : first + BATCH])
            spans = sentence_spans(characters)
            tokenize(characters, spans.starts, spans.ends)
            rounds.append(time.process_time() - began)
        seconds += min(rounds)
    print(f"\nSplitting and tokenizing {path.parent.name}/{path.name}: {seconds:.3f} s of CPU time")


def compare(path: Path) -> list[str]:
    """Print one row of the table, and return the disagreements in their context."""
    texts = [document["text"] for document in records(path)]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    found, speeds = [], []
    for split in (ours, theirs):
        split(["Load it. Then time it."])
        boundaries, seconds = split(texts)
        found.append(within_paragraphs(texts, boundaries))
        speeds.append(megabytes / seconds)
    mine, other = found
    row(
        f"{path.parent.name}/{path.name}",
        *counts_and_f1(mine, other),
        *map("{:.1f}".format, speeds),
    )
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
    header("Language", "Right cuts", "Wrong cuts", "Missed", "Boundary F1")
    for path in sorted((args.corpora / "splitting").glob("*.jsonl.gz")):
        score_language(path)
    time_with_tokens(args.corpora / FILES[0])
    header("Corpus", "Both cut", "Only ours", "Only nupunkt", "Agreement F1", "MB/s", "Theirs")
    disagreements = [line for name in FILES for line in compare(args.corpora / name)]
    random.Random(args.seed).shuffle(disagreements)
    print(*sorted(disagreements[: args.show]), sep="\n")


if __name__ == "__main__":
    main()
