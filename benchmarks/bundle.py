"""Rebuild the bundled models.

    python -m benchmarks.bundle CORPORA [news] [news-large] [science] [general]

CORPORA has a folder for each corpus named below, with train and validation .jsonl.gz.
"""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import structsum
from structsum.api import BUNDLED_FOLDER
from structsum.learning.config import TrainingConfig
from structsum.learning.shard import LocalCorpus
from structsum.learning.training import train_corpus
from structsum.methods import DEFAULT_METHOD, parse_method
from structsum.reports.model_text import held_out_lines
from structsum.selection.budget import Budget


class Mix(NamedTuple):
    steps: dict[str, int]  # by corpus: every how many documents one is taken
    trained_at: int | str  # sentences
    own_budget: int
    unscored: tuple[str, ...] = ()  # corpora whose references are not of that length
    title_field: str = "none"
    method: str = DEFAULT_METHOD


MIXES = {
    "news": Mix({"cnn": 1, "cnndm": 1}, 3, 3),
    "news-large": Mix({"cnn": 1, "cnndm": 1}, 3, 3, method="structsum:context=on"),
    "science": Mix({"scisummnet": 1, "aclsum": 1}, 5, 5, unscored=("aclsum",), title_field="title"),
    # Under `auto` each document is learned at the length of its own reference. Titles are left
    # out: none of the news has one, so the model would take any titled text for a paper.
    "general": Mix(
        {"cnn": 1, "cnndm": 24, "scisummnet": 2, "aclsum": 1, "meetings": 1}
        | {"dewiki": 3, "orangesum": 4, "rusci": 3, "vcsum": 2}
        | {"ukabs": 30, "tweetsumm": 4, "bugs": 1},
        "auto",
        3,
    ),
}
MIXES["general-large"] = MIXES["general"]._replace(method="structsum:context=on")


def build(corpora: Path, mix: Mix) -> structsum.Model:
    def documents(part: str) -> Iterator[structsum.Document]:
        for corpus, step in mix.steps.items():
            if part == "train" or corpus not in mix.unscored:
                path = corpora / corpus / f"{part}.jsonl.gz"
                yield from islice(structsum.read(path, title_field=mix.title_field), 0, None, step)

    # `structsum.train` would score it beside the models that it is to replace.
    config = TrainingConfig(parse_method(mix.method), Budget.of(mix.trained_at), "summaries")
    training, validation = (
        LocalCorpus.of(documents(part), config.families) for part in ("train", "validation")
    )
    content = train_corpus(training, config, validation).content
    return structsum.Model(replace(content, budget=Budget("sentences", mix.own_budget)))


def main(corpora: str, *names: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in names or MIXES:
        model = build(Path(corpora), MIXES[name])
        model.save(BUNDLED_FOLDER / f"{name}.model")
        print(name, model.model_id, *held_out_lines(model.record), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
