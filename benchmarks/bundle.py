"""Rebuild the bundled models.

    python -m benchmarks.bundle CORPORA [news] [science]

CORPORA holds cnn/, cnndm/, scisummnet/ and aclsum/, each with train and validation .jsonl.gz.
"""

import logging
import sys
from itertools import chain, islice
from pathlib import Path

import structsum
from structsum.api import BUNDLED_FOLDER
from structsum.reports.model_text import held_out_lines

# Each corpus with the step at which its training documents are taken. `cnndm` is lower-cased and
# eight times the size of `cnn`: taken whole, it would drown what `cnn` teaches of raw text.
RECIPES = {
    "news": ({"cnn": 1, "cnndm": 2}, 3),
    "science": ({"scisummnet": 1, "aclsum": 1}, 5),
}


def main(corpora: str, *names: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in names or RECIPES:
        steps, sentences = RECIPES[name]
        training, validation = (
            chain.from_iterable(
                [
                    islice(structsum.read(Path(corpora, corpus, f"{part}.jsonl.gz")), 0, None, step)
                    for corpus, step in steps.items()
                ]
            )
            for part in ("train", "validation")
        )
        model = structsum.train(
            training, sentences=sentences, labels="summaries", validation=validation
        )
        model.save(BUNDLED_FOLDER / f"{name}.model")
        print(name, model.model_id, *held_out_lines(model.record), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
