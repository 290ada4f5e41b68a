"""Split, tokenize, stem and featurize a corpus into Parquet, for train and predict to read."""

import argparse
import logging
import sys
from collections.abc import Sequence

from pipelines.chunks import Chunk, Needs
from pipelines.corpus_source import CorpusSource
from pipelines.job import Job, run_once
from pipelines.runner import add_runner_flags, runner_from
from pipelines.shards import Block
from structsum.cli.command import run_command
from structsum.cli.flags import Parser
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.corpus.demo import write_demo_corpus
from structsum.evaluation.run_totals import RunTotals
from structsum.features.arrow import to_table
from structsum.features.sets import DEFAULT_FEATURE_SETS, FEATURE_SETS, families_of
from structsum.storage.listing import list_files

DEMO_FOLDER = "structsum-demo"

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_featurize, argv)


def _featurize(argv: Sequence[str]) -> int:
    parser = _parser()
    args, beam_flags = parser.parse_known_args(argv)
    runner = runner_from(args, beam_flags, "featurize")
    if args.input is None and args.output is None:
        _use_demo_corpus(args)
    if args.input is None or args.output is None:
        parser.error("give both --input and --output, or neither for the demo corpus")

    families = families_of(args.feature_set or DEFAULT_FEATURE_SETS)
    job = Job(
        source=CorpusSource(list_files(args.input), read_options(args), Needs(families)),
        step=_feature_block,
        kind="features",
        step_settings={"command": "featurize", "families": families},
        runner=runner,
    )
    return run_once(job, args.output, args.overwrite)


def _feature_block(chunk: Chunk, run_id: str) -> Block:
    table = to_table(chunk.documents, chunk.batch)
    return Block(chunk.task, table, RunTotals(written=len(table)))


def _use_demo_corpus(args: argparse.Namespace) -> None:
    args.input = [write_demo_corpus(f"{DEMO_FOLDER}/corpus")["train"]]
    args.output, args.overwrite = f"{DEMO_FOLDER}/features", True
    log.info("no --input or --output: featurizing the demo corpus into %s", args.output)


def _parser() -> Parser:
    parser = Parser(
        "featurize", __doc__, "structsum featurize --input train.jsonl --output features"
    )
    flag = parser.add_argument
    flag("--input", metavar="PATH", help="files, folders, globs, URLs", **SEVERAL)
    flag("--output", metavar="DIR", help="the folder to write")
    flag(
        "--feature-set",
        metavar="SET",
        help=f"of {', '.join(FEATURE_SETS)} (default: all but li-themes)",
        **SEVERAL,
    )
    flag("--overwrite", action="store_true", help="replace another run's result")
    add_input_flags(parser)
    add_runner_flags(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
