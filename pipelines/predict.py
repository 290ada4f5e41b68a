"""Summarize a corpus with a model, and report how good the summaries are."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pipelines.config import BudgetConfig, Count, PipelineConfig
from pipelines.executors import executor_for
from pipelines.feature_folder import FeatureFolder
from pipelines.flags import config_from, parser_for
from pipelines.grouping import BY_THEME, Grouping
from pipelines.records import RecordFormat
from pipelines.results import Result, print_result, status_of
from pipelines.run import Run, run_once
from pipelines.sources import CorpusSource, FeatureSource, Requirements, Source
from pipelines.summaries import Digest, SharedModel, Summarize
from structsum.api import load
from structsum.cli.command import run_command
from structsum.cli.flags import Parser
from structsum.core.errors import UsageError
from structsum.corpus.options import ReadOptions
from structsum.evaluation.evaluator import Evaluator
from structsum.features.sets import THEME_FAMILY
from structsum.runs.assessment import MEASURES, Assessor, labels_to_score
from structsum.runs.limits import Limits
from structsum.runs.settings import BudgetSetting, PredictSettings
from structsum.selection.budget import GOLD
from structsum.storage.files import AnyPath
from structsum.storage.listing import list_files
from structsum.storage.manifest import Manifest
from structsum.text.languages import checked_language

__all__ = ["PredictConfig", "main", "predict"]


@dataclass(frozen=True, kw_only=True)
class PredictConfig(PipelineConfig, BudgetConfig):
    """What to summarize, how, and where. It also takes the options of `structsum.read`.

    Give `input` or `features`, and one budget or none for the model's own.

    Args:
        input: Files, folders, globs or URLs.
        features: A folder that featurize wrote.
        model: A model file, or a built-in name such as `general`, `news` or `lead`.
        output: The folder to write.
        sentences: At most this many sentences a summary, or `"auto"` or `"gold"`.
        words: At most this many words.
        characters: At most this many code points.
        ratio: At most this fraction of each document's words.
        language: The ISO 639-1 code of the language whose stems and stop words to use. Default:
            the model's own.
        query: A question or some keywords, which every summary is to answer. For one of each
            document's own, give `query_field`.
        group_by: A field. The documents that share a value of it get one digest together.
        output_format: `"jsonl"`, the default, or `"parquet"`.
        keep_text: Whether to put each document's text in its record, for the offsets to point into.
        explain: Whether to add why each sentence was chosen.
        samples: How many documents to show in report.html. Default: 5.
        report_by: A field, for each of whose values the report gives the scores too.
        labels: The references to score against: `"extract"` or `"summaries"`. Default: the kind
            that the model learned from, or else the extract.
        no_stem: Whether to compare words without stemming, in ROUGE.
        split_summaries: Whether to split references that are on one line, for ROUGE-Lsum.
        overwrite: Whether to replace whatever result the folder holds.
        workers: Local processes, or how many of a cluster's workers to use. Default: every CPU.
        ray_address: A Ray cluster to run on, as `HOST:PORT` or `auto`.
        runner: One of Beam's runners to run on, to which Beam's own flags pass through. Default:
            `DirectRunner`, on this machine.
        beam_flags: Flags for Beam and its runner, such as `--job_endpoint=localhost:8099`.

    Raises:
        StructsumError: A value has the wrong type or range, or two do not go together.

    Example:
        >>> print(PredictConfig(input="articles/", model="news", output="out", words=70).budget)
        70 words
    """

    features: AnyPath | None = None
    model: AnyPath
    language: str | None = None
    query: str | None = None
    group_by: str | None = None
    output_format: Literal["jsonl", "parquet"] = "jsonl"
    keep_text: bool = False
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
    return _predict(config).manifest


def _predict(config: PredictConfig) -> Result:
    executor, prediction = executor_for(config), Prediction(config)
    options, requirements = config.read_options, prediction.requirements
    source: Source
    if config.features is not None:
        source = FeatureSource(
            FeatureFolder.at(os.fspath(config.features)), options.keep_fields, requirements
        )
    else:
        files = list_files(config.input, exclude=options.exclude)
        source = CorpusSource(files, options, requirements)
    return run_once(prediction.run_on(source, Limits()), executor, config)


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
        evaluator = Evaluator(
            stem=not config.no_stem,
            split_summaries=config.split_summaries,
            language=language,
            measures=MEASURES,
        )
        labels = labels_to_score(config.labels, model.labels)
        self._assessor = Assessor(evaluator, budget, labels, config.samples, config.report_by)
        self.requirements = Requirements(
            model.families,
            language,
            theme=THEME_FAMILY in model.families,
            extract=budget == GOLD,
            field=config.report_by,
            digests=digests,
        )

    def run_on(self, source: Source, limits: Limits) -> Run:
        config, model, assessor = self._config, self._model, self._assessor
        worked_out: dict[str, Any] = {
            "reading": source.reading,
            "features": source.features_id,
            "model_id": model.model_id,
            "method": model.method,
            "budget": BudgetSetting.of(assessor.budget),
            "language": assessor.evaluator.language,
            "rouge": assessor.evaluator.signature,
            "limits": limits,
        }
        as_given = set(PredictSettings.__struct_fields__) - worked_out.keys()
        settings = PredictSettings(**worked_out, **{x: getattr(config, x) for x in as_given})
        name = os.fspath(config.model)
        records = RecordFormat(settings, of_queries=bool(config.query) or source.has_queries)
        how = SharedModel.of(name, model), assessor, records, config.query
        step = Digest(*how, self._digests) if self._digests else Summarize(*how)
        return Run(source, step, "summaries", settings, model_name=name)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    example = "structsum predict --input articles/ --model news --output out --sentences 3"
    parser = parser_for(PredictConfig, Parser("predict", __doc__, example))
    if re.search(r"(^| )--labels[ =]\S+=", " ".join(argv)):
        parser.error("--labels names the references to score against; give Dataflow's as --label")
    args, beam_flags = parser.parse_known_args(argv)
    result = _predict(config_from(PredictConfig, args, beam_flags=beam_flags))
    print_result(result, args.output)
    return status_of(result.manifest)


if __name__ == "__main__":
    sys.exit(main())
