"""Split, tokenize, stem and featurize a corpus into Parquet, for train and predict to read."""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pipelines.config import Names, PipelineConfig
from pipelines.executors import executor_for
from pipelines.flags import config_from, parser_for
from pipelines.results import Result, print_result, status_of
from pipelines.run import Run, run_once
from pipelines.sources import CorpusSource, FeatureChunk, Requirements
from pipelines.tasks import ShardRows
from structsum.cli.command import run_command
from structsum.cli.flags import Parser
from structsum.core.errors import UsageError
from structsum.corpus.demo import write_demo_corpus
from structsum.features.arrow import to_table
from structsum.features.sets import DEFAULT_FEATURE_SETS, THEME_FAMILY, families_of
from structsum.runs.settings import FeaturizeSettings
from structsum.runs.totals import RunTotals
from structsum.storage.listing import list_files
from structsum.storage.manifest import Manifest
from structsum.text.languages import checked_language

__all__ = ["FeaturizeConfig", "featurize", "main"]

DEMO_FOLDER = "structsum-demo"

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FeaturizeConfig(PipelineConfig):
    """What to featurize, and where. It also takes the options of `structsum.read`.

    Args:
        input: Files, folders, globs or URLs.
        output: The folder to write.
        feature_set: The sets to compute, of `rich`, `li-basic`, `li-all`, `li-themes`, `wu` and
            `wu-all`. Default: all but `li-themes`.
        language: The ISO 639-1 code of the language whose stems and stop words to use. Default:
            `en`.
        overwrite: Whether to replace whatever result the folder holds.
        workers: Local processes, or how many of a cluster's workers to use. Default: every CPU.
        ray_address: A Ray cluster to run on, as `HOST:PORT` or `auto`.
        runner: One of Beam's runners to run on, to which Beam's own flags pass through. Default:
            `DirectRunner`, on this machine.
        beam_flags: Flags for Beam and its runner, such as `--job_endpoint=localhost:8099`.

    Raises:
        StructsumError: A value has the wrong type or range.

    Example:
        >>> FeaturizeConfig(input="train.jsonl", output="features", text_field="body").input
        ('train.jsonl',)
    """

    feature_set: Names = ()
    language: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_language(self.language)
        if not self.input:
            raise UsageError("give an input to featurize")


def featurize(config: FeaturizeConfig) -> Manifest:
    """Write a corpus's features to a folder, unless it holds them already.

    Args:
        config: What to featurize, and where.

    Returns:
        The folder's manifest. If it has `damaged_files`, part of the input is not in the result.

    Raises:
        StructsumError: The run failed, and published nothing.

    Example:
        >>> with open("train.jsonl", "w") as file:
        ...     print('{"id": 1, "text": "The river rose. Crews closed the bridge."}', file=file)
        >>> featurize(FeaturizeConfig(input="train.jsonl", output="features")).counts
        DocumentCounts(read=1, written=1, rejected=0)
    """
    return _featurize(config).manifest


def _featurize(config: FeaturizeConfig) -> Result:
    executor = executor_for(config)
    families = families_of(config.feature_set or DEFAULT_FEATURE_SETS)
    language = checked_language(config.language)
    requirements = Requirements(families, language, theme=THEME_FAMILY in families)
    files = list_files(config.input, exclude=config.exclude)
    run = Run(
        source=CorpusSource(files, config.read_options, requirements),
        step=partial(_feature_rows, language),
        kind="features",
        settings=FeaturizeSettings(
            reading=config.read_options, language=language, families=families
        ),
    )
    return run_once(run, executor, config)


def _feature_rows(language: str, chunk: FeatureChunk, run_id: str) -> ShardRows:
    table = to_table(chunk.documents, chunk.batch, language)
    return ShardRows(chunk.part, table, RunTotals.of_documents(chunk.documents, chunk.batch))


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    example = "structsum featurize --input train.jsonl --output features"
    parser = parser_for(FeaturizeConfig, Parser("featurize", __doc__, example), require=False)
    args, beam_flags = parser.parse_known_args(argv)
    if args.input is None and args.output is None:
        _use_demo_corpus(args)
    if args.input is None or args.output is None:
        parser.error("give both --input and --output, or neither for the demo corpus")
    result = _featurize(config_from(FeaturizeConfig, args, beam_flags=beam_flags))
    print_result(result, args.output)
    return status_of(result.manifest)


def _use_demo_corpus(args: argparse.Namespace) -> None:
    args.input = [write_demo_corpus(f"{DEMO_FOLDER}/corpus")["train"]]
    args.output, args.overwrite = f"{DEMO_FOLDER}/features", True
    log.info("no --input or --output: featurizing the demo corpus into %s", args.output)


if __name__ == "__main__":
    sys.exit(main())
