"""Summarize a corpus with a model, and report how good the summaries are."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from pipelines.config import Count, PipelineConfig, config_from
from pipelines.executors import add_executor_flags, executor_for
from pipelines.grouping import BY_THEME, Grouping
from pipelines.run import Run, print_result, run_once, status_of
from pipelines.sources import CorpusSource, FeatureSource, PipelineSource, Requirements
from pipelines.summaries import OUTPUT_FORMATS, Digest, RecordFormat, SharedModel, Summarize
from structsum.api import BUILT_IN, load
from structsum.cli.command import run_command
from structsum.cli.flags import (
    Parser,
    add_budget_flags,
    add_language_flag,
    add_rouge_flags,
    at_least,
)
from structsum.cli.input_flags import SEVERAL, add_input_flags
from structsum.core.errors import UsageError
from structsum.corpus.options import ReadOptions
from structsum.evaluation.rouge import signature
from structsum.features.folder import language_setting
from structsum.features.sets import THEME_FAMILY
from structsum.learning.corpus_stats import LABELS
from structsum.runs.assessment import Evaluator, labels_to_score
from structsum.selection.budget import GOLD, Budget
from structsum.storage.files import AnyPath
from structsum.storage.listing import list_files
from structsum.storage.manifest import Manifest
from structsum.text.languages import checked_language

__all__ = ["PredictConfig", "main", "predict"]


@dataclass(frozen=True, kw_only=True)
class PredictConfig(PipelineConfig):
    """What to summarize, how, and where. It also takes the options of `structsum.read`.

    Give `input` or `features`, and one budget or none for the model's own.

    Args:
        input: Files, folders, globs or URLs.
        features: A folder that featurize wrote.
        model: A model file, or the name of a bundled or untrained model.
        output: The folder to write.
        sentences: At most this many sentences a summary, or `"auto"` or `"gold"`.
        words: At most this many words.
        characters: At most this many code points.
        ratio: At most this share of each document's words.
        language: The ISO 639-1 code of the language whose stems and stop words to use. Default:
            the model's own.
        query: A question or some keywords, which every summary is to answer. For one of each
            document's own, give `query_field`.
        group_by: A field. The documents that share a value of it get one digest together.
        output_format: `"jsonl"` or `"parquet"`.
        explain: Whether to add why each sentence was chosen.
        samples: How many documents to show in report.html.
        report_by: A field, for each of whose values the report gives the scores too.
        labels: The references to score against: `"extract"` or `"summaries"`.
        no_stem: Whether ROUGE compares words without stemming.
        split_summaries: Whether ROUGE-Lsum splits references that are on one line.
        overwrite: Whether to replace another run's result.
        workers: Local processes, or how many of a cluster's workers to use. Default: every CPU.
        ray_address: A Ray cluster to run on, as `HOST:PORT` or `auto`.
        runner: One of Beam's runners to run on.
        beam_flags: Flags for Beam and its runner, such as `--job_endpoint=localhost:8099`.

    Raises:
        StructsumError: A value has the wrong type or range, or two do not go together.

    Example:
        >>> print(PredictConfig(input="articles/", model="news", output="out", words=70).budget)
        70 words
    """

    features: AnyPath | None = None
    model: AnyPath
    sentences: int | str | None = None
    words: int | None = None
    characters: int | None = None
    ratio: float | None = None
    language: str | None = None
    query: str | None = None
    group_by: str | None = None
    output_format: Literal["jsonl", "parquet"] = "jsonl"
    explain: bool = False
    samples: Count = 5
    report_by: str | None = None
    labels: Literal["extract", "summaries"] | None = None
    no_stem: bool = False
    split_summaries: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.input) == (self.features is not None):
            raise UsageError("give one of input and features")
        if not self.input and replace(self.read_options, keep_fields=()) != ReadOptions():
            raise UsageError("--features are read already; give the input flags to featurize")
        checked_language(self.language)
        if self.query is not None and self.query_field not in (None, "none"):
            raise UsageError("give --query or --query-field, not both")
        if self.query is not None and not self.query.strip():
            raise UsageError("--query is empty; ask something, or leave it out")
        if self.group_by is not None and not self.group_by.strip():
            raise UsageError("--group-by is empty; name a field")
        if self.group_by and self.labels == "extract":
            raise UsageError("digests are scored against written summaries; leave out --labels")
        _ = self.budget  # a wrong one is refused now

    @property
    def budget(self) -> Budget | None:
        return Budget.of(self.sentences, self.words, self.characters, self.ratio)


def predict(config: PredictConfig) -> Manifest:
    """Write a corpus's summaries and their report to a folder, unless it holds them already.

    Args:
        config: What to summarize, how, and where.

    Returns:
        The folder's manifest. If it has `damaged_files`, part of the input is not in the result.

    Raises:
        StructsumError: The run failed, and published nothing.

    Example:
        >>> with open("day.jsonl", "w") as file:
        ...     print('{"id": 1, "text": "The river rose. Crews closed the bridge."}', file=file)
        >>> manifest = predict(PredictConfig(input="day.jsonl", model="lead", output="out"))
        >>> manifest.counts.written, len(manifest.files["summaries"])
        (1, 1)
    """
    executor, prediction = executor_for(config), Prediction(config)
    options, requirements = config.read_options, prediction.requirements
    source: PipelineSource
    if config.features is not None:
        source = FeatureSource(os.fspath(config.features), options.keep_fields, requirements)
    else:
        source = CorpusSource(list_files(config.input), options, requirements)
    return run_once(prediction.run_on(source), executor, config)


class Prediction:
    """A configuration with its model loaded. A night applies one to each date's input."""

    def __init__(self, config: PredictConfig) -> None:
        self._config = config
        self._model = model = load(config.model)
        self._digests = digests = Grouping(config.group_by) if config.group_by else None
        if digests and THEME_FAMILY in model.families and digests.field != BY_THEME.field:
            raise UsageError(
                "a model with the features li-themes can digest only whole themes; give "
                f"--theme-field {digests.field} --group-by theme"
            )
        budget = (model.digest_budget if digests else model.budget_for)(config.budget)
        language = model.in_language(config.language).language
        labels, stem = labels_to_score(config.labels, model.labels), not config.no_stem
        self._evaluator = Evaluator(
            budget, labels, stem, config.split_summaries, config.samples, config.report_by, language
        )
        self.requirements = Requirements(
            model.families,
            extract=budget == GOLD,
            field=config.report_by,
            language=language,
            digests=digests,
        )

    def run_on(self, source: PipelineSource) -> Run:
        config, model, digests = self._config, self._model, self._digests
        asks = bool(config.query) or source.has_queries
        records = RecordFormat(
            config.output_format, config.explain, source.kept_fields, bool(digests), asks
        )
        how = SharedModel.of(os.fspath(config.model), model), self._evaluator, records, config.query
        return Run(
            source=source,
            step=Digest(*how, digests) if digests else Summarize(*how),
            kind="summaries",
            step_settings={
                "command": "predict",
                "model_id": model.model_id,
                "method": model.method,
                "budget": asdict(self._evaluator.budget),
                "labels": config.labels,
                "rouge": signature(
                    not config.no_stem, config.split_summaries, self._evaluator.language
                ),
                "output_format": config.output_format,
                "explain": config.explain,
                "samples": config.samples,
                # Only when it is given, so that other runs keep their run_id.
                **({"report_by": config.report_by} if config.report_by else {}),
                **({"query": config.query} if config.query else {}),
                **({"group_by": config.group_by} if digests else {}),
                **language_setting(self._evaluator.language),
            },
            model_name=os.fspath(config.model),
        )


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    args, beam_flags = _parser().parse_known_args(argv)
    config = config_from(PredictConfig, args, no_stem=not args.stem, beam_flags=beam_flags)
    manifest = predict(config)
    print_result(manifest, config.output)
    return status_of(manifest)


def _parser() -> Parser:
    example = "structsum predict --input articles/ --model news --output out --sentences 3"
    parser = Parser("predict", __doc__, example)
    one_of = parser.add_mutually_exclusive_group(required=True).add_argument
    one_of("--input", metavar="PATH", help="files, folders, globs, URLs", **SEVERAL)
    one_of("--features", metavar="DIR", help="a folder that featurize wrote")
    flag = parser.add_argument
    flag("--model", required=True, help=f"a model file, or {', '.join(BUILT_IN)}")
    flag("--output", required=True, metavar="DIR", help="the folder to write")
    flag("--query", metavar="TEXT", help="a question or some keywords for every summary to answer")
    flag("--group-by", metavar="FIELD", help="one digest for each value of this field")
    flag("--output-format", choices=OUTPUT_FORMATS, help="default: jsonl")
    flag("--explain", action="store_true", help="add why each sentence was chosen")
    flag(
        "--samples",
        type=at_least(0),
        metavar="N",
        help="documents to show in report.html (default: 5)",
    )
    flag("--report-by", metavar="FIELD", help="also give the scores for each value of this field")
    flag(
        "--labels",
        choices=LABELS,
        help="what to score against (default: what the model learned from, else extract)",
    )
    flag("--overwrite", action="store_true", help="replace another run's result")
    add_language_flag(parser, "the model's own")
    add_budget_flags(parser)
    add_rouge_flags(parser)
    add_input_flags(parser)
    add_executor_flags(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
