"""Predict for a date and the days before it, wherever the input is new or has changed."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import msgspec

from jobs.nightly_config import DATE, Config, read_config
from pipelines.chunks import Source
from pipelines.corpus_source import CorpusSource
from pipelines.feature_source import FeatureSource
from pipelines.job import Job, log_problems, status_of
from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError, UsageError
from structsum.reports.run import night_of, read_report
from structsum.storage.files import absolute, exists
from structsum.storage.listing import list_files
from structsum.storage.manifest import MANIFEST, Manifest, find_manifest, path_in
from structsum.storage.output import REPORT_JSON, OutputFolder, open_output

NIGHTS_IN_REPORT = 7

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    ran: bool = False
    manifest: Manifest | None = None
    error: str | None = None


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_nightly, argv)


def _nightly(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    config = read_config(args.config)
    overwrite = args.overwrite or config.prediction.args.overwrite
    statuses = set()
    # Oldest first, so that each report can show the nights before it.
    for day in reversed([args.date, *_days_before(args.date, config.lookback_days)]):
        try:
            outcome = _bring_up_to_date(config, day, day == args.date, overwrite)
        except UsageError:
            raise
        except StructsumError as error:  # one bad date must not hold up the others
            log.error("%s: %s", day, error)
            outcome = Outcome(error=str(error))
            statuses.add(FAILED)
        if outcome.manifest and (outcome.ran or day == args.date):
            statuses.add(status_of(outcome.manifest))
            log_problems(read_report(_output(config, day)), _output(config, day), f"{day}: ")
        print(_line(day, outcome, _output(config, day)), flush=True)
    return FAILED if FAILED in statuses else max(statuses, default=DONE)


def _bring_up_to_date(config: Config, day: date, is_due: bool, overwrite: bool) -> Outcome:
    source = _source(config, day)
    if source is None:
        if is_due and config.limits.min_documents != 0:
            args = config.prediction.args
            paths = ", ".join(_dated(path, day) for path in args.input or [args.features])
            raise StructsumError(
                f"no input at {paths}; if a date may have none, set min_documents = 0 in [limits]"
            )
        return Outcome(manifest=find_manifest(_output(config, day)))

    job = replace(config.prediction.job(source), limits=config.limits)
    with open_output(absolute(_output(config, day))) as folder:
        if not _is_stale(folder, job, overwrite):
            if folder.manifest and folder.manifest.run_id != job.run_id:
                log.info("%s was done with other settings; --overwrite would redo it", day)
            return Outcome(manifest=folder.manifest)
        log.info("%s: summarizing into %s", day, folder.path)
        return Outcome(ran=True, manifest=job.run(folder, _previous_nights(config, day)))


def _is_stale(folder: OutputFolder, job: Job, overwrite: bool) -> bool:
    if not folder.manifest or not folder.is_whole():
        return True
    if overwrite:
        return folder.manifest.run_id != job.run_id
    return set(folder.manifest.inputs) != set(job.source.inputs)


def _source(config: Config, day: date) -> Source | None:
    """The date's input, or None if none has arrived."""
    prediction = config.prediction
    args, options = prediction.args, prediction.options
    if args.features:
        folder = _dated(args.features, day)
        if not find_manifest(folder):
            return None
        return FeatureSource(folder, options.keep_fields, prediction.needs)
    files = list_files(args.input, date=day.isoformat(), missing_ok=True)
    if not files:
        return None
    # A date's references may come late. The date is then done again, like any whose input grew.
    references = tuple(
        _dated(path, day)
        for path in options.references
        if DATE not in path or list_files(_dated(path, day), missing_ok=True)
    )
    return CorpusSource(files, replace(options, references=references), prediction.needs)


def _previous_nights(config: Config, day: date) -> list[dict[str, Any]]:
    nights = []
    for earlier in _days_before(day, NIGHTS_IN_REPORT):
        folder = _output(config, earlier)
        try:
            if exists(path_in(folder, REPORT_JSON)):
                nights.append({"date": earlier.isoformat(), **night_of(read_report(folder))})
        except StructsumError as error:
            log.warning("%s is left out of the report: %s", earlier, error)
    return nights


def _line(day: date, outcome: Outcome, output: str) -> str:
    manifest = outcome.manifest
    return json.dumps(
        {
            "date": day.isoformat(),
            "ran": outcome.ran,
            "manifest": manifest and path_in(output, MANIFEST),
            "counts": manifest and msgspec.to_builtins(manifest.counts),
            "limits_crossed": manifest.limits_crossed if manifest else [],
            "damaged_files": manifest.damaged_files if manifest else [],
            "error": outcome.error,
        }
    )


def _days_before(day: date, count: int) -> list[date]:
    return [day - timedelta(days) for days in range(1, min(count + 1, day.toordinal()))]


def _output(config: Config, day: date) -> str:
    return _dated(config.prediction.args.output, day)


def _dated(path: str, day: date) -> str:
    return path.replace(DATE, day.isoformat())


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-12-24") from None


def _parser() -> Parser:
    parser = Parser("nightly", __doc__, "structsum nightly --config nightly.toml")
    flag = parser.add_argument
    flag("--config", required=True, metavar="FILE", help="a TOML file of predict's flags")
    flag(
        "--date",
        type=_date,
        default=datetime.now(UTC).date() - timedelta(1),
        metavar="YYYY-MM-DD",
        help="default: yesterday, in UTC",
    )
    flag("--overwrite", action="store_true", help="also redo dates made with other settings")
    return parser


if __name__ == "__main__":
    sys.exit(main())
