"""Predict for a date and the days before it, wherever the input is new or has changed."""

import argparse
import datetime
import json
import logging
import os
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import msgspec

from jobs.nightly_config import DATE, NightlyConfig, read_config
from pipelines.config import Paths
from pipelines.executors import executor_for
from pipelines.feature_folder import FeatureFolder
from pipelines.predict import Prediction
from pipelines.results import Result, final_result, log_problems, status_of
from pipelines.run import Run
from pipelines.sources import CorpusSource, FeatureSource, Source
from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError, UsageError
from structsum.runs.limits import Night
from structsum.runs.report import read_report
from structsum.storage.files import AnyPath, absolute, exists
from structsum.storage.listing import InputFile, as_paths, list_files
from structsum.storage.manifest import MANIFEST, Manifest, find_manifest, path_in
from structsum.storage.output import REPORT_JSON, OutputFolder, open_output, refuse_overlap

__all__ = ["DateResult", "NightlyConfig", "main", "nightly"]

NIGHTS_IN_REPORT = 7

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DateResult:
    """What a night left for one date.

    Attributes:
        date: The date.
        output: Its output folder.
        ran: Whether this night summarized it.
        manifest: That of its folder, or None if it has no result.
        error: Why it failed. `nightly` raises rather than return one that has an error.
    """

    date: datetime.date
    output: str
    ran: bool = False
    manifest: Manifest | None = None
    error: str | None = None


def nightly(config: NightlyConfig) -> list[DateResult]:
    """Bring a date and the days before it up to date.

    Args:
        config: What to summarize, for which dates, and within which limits.

    Returns:
        A result for each date, oldest first. Look at each manifest's `limits_crossed` and
        `damaged_files`: such a date is published, and raises nothing.

    Raises:
        StructsumError: A date failed. The others were still done.

    Example:
        >>> with open("2026-12-24.jsonl", "w") as file:
        ...     print('{"id": 1, "text": "The river rose. Crews closed the bridge."}', file=file)
        >>> config = NightlyConfig(
        ...     input="{date}.jsonl", output="nights/{date}", model="lead",
        ...     date=datetime.date(2026, 12, 24), limits={"min_documents": 2},
        ... )
        >>> [(night.ran, night.manifest.limits_crossed) for night in nightly(config)]
        [(True, ['min_documents'])]
    """
    results = list(_Night(config).results())
    if failures := [f"{each.date}: {each.error}" for each in results if each.error]:
        raise StructsumError("; ".join(failures))
    return results


class _Night:
    def __init__(self, config: NightlyConfig) -> None:
        self._config = config
        self._executor = executor_for(config)
        self._prediction = Prediction(config)

    def results(self) -> Generator[DateResult, None, None]:
        """Oldest first, so that each report can show the nights before it."""
        due = self._config.date
        with closing(self._executor):
            for day in reversed([due, *_days_before(due, self._config.lookback_days)]):
                try:
                    result = self._bring_up_to_date(day)
                except UsageError:
                    raise
                except StructsumError as error:  # one bad date must not hold up the others
                    log.error("%s: %s", day, error)
                    result = DateResult(day, self._output(day), error=str(error))
                yield result

    def _bring_up_to_date(self, day: datetime.date) -> DateResult:
        config, output, source = self._config, self._output(day), self._source(day)
        if source is None:
            if day == config.date and config.run_limits.min_documents != 0:
                paths = ", ".join(_dated(path, day) for path in self._paths())
                raise StructsumError(
                    f"no input at {paths}; if a date may have none, set min_documents = 0 in "
                    "[limits]"
                )
            manifest = find_manifest(output)
            if manifest and day == config.date:
                log_problems(read_report(output), output, f"{day}: ")
            return DateResult(day, output, manifest=manifest)

        run = self._prediction.run_on(source, config.run_limits)
        inputs = [_dated(path, day) for path in (*as_paths(config.input), *config.references)]
        refuse_overlap(output, inputs, source.files)
        with open_output(absolute(output)) as folder:
            result = kept = self._result_to_keep(day, folder, run)
            if not result:
                log.info("%s: summarizing into %s", day, folder.path)
                nights, missing = self._previous_nights(day), self._missing_inputs(day)
                result = run.publish(folder, self._executor, nights, day.isoformat(), missing)
        of_date = DateResult(day, output, ran=not kept, manifest=result.manifest)
        if _is_news(of_date, config.date):
            log_problems(result.report, output, f"{day}: ")
        return of_date

    def _result_to_keep(self, day: datetime.date, folder: OutputFolder, run: Run) -> Result | None:
        result = final_result(folder)
        if not result or not run.has_inputs_of(result.manifest):
            return None
        if result.manifest.run_id != run.run_id:
            if self._config.overwrite:
                return None
            log.info("%s was done with other settings; --overwrite would redo it", day)
        return result

    def _source(self, day: datetime.date) -> Source | None:
        """The date's input, or None if none has arrived."""
        config, requirements = self._config, self._prediction.requirements
        options = config.read_options
        if config.features is not None:
            folder = _dated(config.features, day)
            if not find_manifest(folder):
                return None
            return FeatureSource(FeatureFolder.at(folder), options.keep_fields, requirements)
        files = self._files(config.input, day)
        if not files:
            return None
        # A date's references may come late. It is then done again, like any whose input grew.
        references = tuple(
            _dated(path, day)
            for path in options.references
            if DATE not in path or self._files(path, day)
        )
        return CorpusSource(files, replace(options, references=references), requirements)

    def _missing_inputs(self, day: datetime.date) -> list[str]:
        """The paths that name no file, on a date that has some input."""
        paths = self._paths()
        return [
            _dated(path, day) for path in paths if len(paths) > 1 and not self._files(path, day)
        ]

    def _previous_nights(self, day: datetime.date) -> list[Night]:
        nights = []
        for earlier in _days_before(day, NIGHTS_IN_REPORT):
            folder = self._output(earlier)
            try:
                if exists(path_in(folder, REPORT_JSON)):
                    nights.append(read_report(folder).as_night(earlier.isoformat()))
            except StructsumError as error:
                log.warning("%s is left out of the report: %s", earlier, error)
        return nights

    def _files(self, paths: Paths, day: datetime.date) -> list[InputFile]:
        exclude = self._config.exclude
        return list_files(paths, date=day.isoformat(), missing_ok=True, exclude=exclude)

    def _paths(self) -> list[str]:
        config = self._config
        return as_paths(config.input if config.features is None else config.features)

    def _output(self, day: datetime.date) -> str:
        return _dated(self._config.output, day)


def _is_news(result: DateResult, due: datetime.date) -> bool:
    """Whether a date's problems are this night's to tell of. An earlier night told of the rest."""
    return result.manifest is not None and (result.ran or result.date == due)


def _days_before(day: datetime.date, count: int) -> list[datetime.date]:
    return [day - datetime.timedelta(days) for days in range(1, min(count + 1, day.toordinal()))]


def _dated(path: AnyPath, day: datetime.date) -> str:
    return os.fspath(path).replace(DATE, day.isoformat())


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    config = read_config(args.config)
    config = replace(
        config, date=args.date or config.date, overwrite=args.overwrite or config.overwrite
    )
    try:
        night = _Night(config)
    except UsageError as error:
        raise UsageError(f"in {args.config}: {error}") from error
    statuses = {DONE}
    with closing(night.results()) as results:
        for result in results:
            if result.error:
                statuses.add(FAILED)
            elif result.manifest and _is_news(result, config.date):
                statuses.add(status_of(result.manifest))
            print(_line(result), flush=True)
    return FAILED if FAILED in statuses else max(statuses)


def _line(result: DateResult) -> str:
    manifest = result.manifest
    return json.dumps(
        {
            "date": result.date.isoformat(),
            "ran": result.ran,
            "manifest": manifest and path_in(result.output, MANIFEST),
            "counts": manifest and msgspec.to_builtins(manifest.counts),
            "limits_crossed": manifest.limits_crossed if manifest else [],
            "damaged_files": manifest.damaged_files if manifest else [],
            "error": result.error,
        }
    )


def _date(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-12-24") from None


def _parser() -> Parser:
    parser = Parser("nightly", __doc__, "structsum nightly --config nightly.toml")
    flag = parser.add_argument
    flag("--config", required=True, metavar="FILE", help="a TOML file of predict's flags")
    flag("--date", type=_date, metavar="YYYY-MM-DD", help="default: yesterday, in UTC")
    flag("--overwrite", action="store_true", help="also redo dates made with other settings")
    return parser


if __name__ == "__main__":
    sys.exit(main())
