"""Teach a model to pick what a paper proposes, on 250 research papers, and print the scores."""

import logging
import shlex
import sys
from collections.abc import Sequence

from jobs import train
from pipelines import featurize, predict
from structsum.cli.command import DONE, run_command
from structsum.cli.flags import Parser
from structsum.corpus.demo import write_demo_corpus
from structsum.storage.manifest import path_in

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_demo, argv)


def _demo(argv: Sequence[str]) -> int:
    parser = Parser("demo", __doc__, "structsum demo --output structsum-demo")
    parser.add_argument(
        "--output", default=featurize.DEMO_FOLDER, metavar="DIR", help="default: %(default)s"
    )
    folder = parser.parse_args(argv).output
    corpus = write_demo_corpus(path_in(folder, "corpus"), aspect="approach")
    features, model, results = (path_in(folder, n) for n in ("features", "demo.model", "results"))
    stages = {
        featurize: ["--input", corpus["train"], "--output", features, "--overwrite"],
        train: [
            *("--features", features, "--validation", corpus["validation"]),
            *("--sentences", "3", "--output", model),
        ],
        predict: ["--input", corpus["test"], "--model", model, "--output", results, "--overwrite"],
    }
    for stage, arguments in stages.items():
        log.info("$ python -m %s %s", stage.__name__, shlex.join(arguments))
        if (status := stage.main(arguments)) != DONE:
            return status
    return DONE


if __name__ == "__main__":
    sys.exit(main())
