"""The report of a featurize or predict run, as data: what report.json holds."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from structsum.content.document import Reject
from structsum.core.errors import StructsumError
from structsum.evaluation.groups import Groups, documents_in, largest_first
from structsum.evaluation.significance import intervals, paired_tests, rounded
from structsum.runs.limits import Check, Night, Nights
from structsum.runs.settings import PredictSettings, RunSettings
from structsum.runs.totals import RunTotals
from structsum.runs.warnings import warnings_of
from structsum.storage.files import read_bytes
from structsum.storage.manifest import DocumentCounts, Manifest, path_in
from structsum.storage.output import REPORT_JSON
from structsum.version import __version__

FORMAT_VERSION = 1
SYSTEMS = ("model", "lead", "oracle")


class RejectsOfCode(msgspec.Struct, frozen=True):
    count: int
    first: Reject


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """What report.json holds; docs/reports.md describes it. No document's text is in it.

    A stored report may lack the fields that have a default.

    Attributes:
        generator: structsum's version.
        date: A night's date.
        model: The model's name or file. None for featurize.
        too_long_to_score: How many documents with a reference were left unscored.
        digests: With `--group-by`, how many there are. `statuses`, `lengths`, `evaluation` and
            `groups` then count digests, and LEAD is the lead of a group's first document.
        missing_inputs: A night's input paths that named no file.
        optional_fields: How many records have a `title`, and how many have a sentence with a
            `section`, `page`, `speaker` or `time`.
        queries: How many summaries were `asked` a query, and how many of those are `unmatched`.
        evaluation: The ROUGE `signature`, how many `documents` were scored and against which
            `labels`, the `systems`, and `gain_over_lead`. Each system has every ROUGE F,
            `sentences`, `words`, and `extract_f1` where extracts were scored. Under `auto`, LEAD
            takes as many sentences as the model did. One document gives no interval.
        groups: Largest first: the `value`, its `documents`, how many were `scored`, `systems`, and
            `gain_over_lead` with a `verdict`. A missing or blank value is None.
    """

    format_version: int
    generator: str
    run_id: str
    finished_at: str
    date: str | None = None
    model: str | None = None
    settings: RunSettings
    counts: DocumentCounts
    rejects: dict[str, RejectsOfCode]
    texts: dict[str, float] = {}
    too_long_to_score: int = 0
    digests: int | None = None
    missing_inputs: list[str] | None = None
    statuses: dict[str, int]
    risk: dict[str, Any] = {}
    optional_fields: dict[str, int] = {}
    queries: dict[str, int] = {}
    lengths: dict[str, float | None]
    evaluation: dict[str, Any] | None
    groups: list[dict[str, Any]] = []
    limits: list[Check]
    warnings: list[str]
    previous_nights: list[Night]

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self) | {"settings": self.settings.to_dict()}

    def as_night(self, date: str | None) -> Night:
        scored, settings = self.evaluation, self.settings
        return Night(
            date=date,
            model_id=settings.model_id if isinstance(settings, PredictSettings) else None,
            counts=self.counts,
            texts=self.texts,
            missing_inputs=None if self.missing_inputs is None else len(self.missing_inputs),
            lengths=self.lengths,
            risky_share=self.risk.get("risky_share"),
            rouge1=scored["systems"]["model"]["rouge1"]["mean"] if scored else None,
            rouge2=scored["systems"]["model"]["rouge2"]["mean"] if scored else None,
            rouge1_over_lead=scored["gain_over_lead"]["rouge1"]["mean"] if scored else None,
        )


def build_report(
    manifest: Manifest,
    settings: RunSettings,
    totals: RunTotals,
    checks: Sequence[Check] = (),
    previous_nights: Nights = (),
    *,
    model_name: str | None = None,
    date: str | None = None,
    missing_inputs: Sequence[str] = (),
) -> Report:
    """The report of a run.

    Args:
        manifest: Of the finished run.
        settings: What it was asked for.
        totals: Of all its documents.
        checks: Of the limits that were set.
        previous_nights: The figures of the dates before it.
        model_name: The model's name or file, as the user gave it.
        date: A night's date, which is that of its input.
        missing_inputs: The input paths that named no file.
    """
    evaluation = None
    if isinstance(settings, PredictSettings) and totals.labels:
        evaluation = _evaluation(totals, settings.rouge)
    return Report(
        format_version=FORMAT_VERSION,
        generator=f"structsum {__version__}",
        run_id=manifest.run_id,
        finished_at=manifest.finished_at,
        date=date,
        model=model_name,
        settings=settings,
        **input_figures(totals),
        digests=manifest.groups,
        missing_inputs=list(missing_inputs),
        statuses=dict(sorted(totals.statuses.items())),
        risk=totals.risks.figures(),
        optional_fields=dict(sorted(totals.optional_fields.items())),
        queries={"asked": totals.queries, "unmatched": totals.unmatched_queries},
        lengths={unit: rounded(moments.mean) for unit, moments in totals.lengths.items()},
        evaluation=evaluation,
        groups=_groups(totals.groups),
        limits=list(checks),
        warnings=list(warnings_of(totals, settings, checks, previous_nights, missing_inputs)),
        previous_nights=list(previous_nights),
    )


def read_report(folder: str) -> Report:
    """The report.json of a finished output folder."""
    path = path_in(folder, REPORT_JSON)
    try:
        fields = json.loads(read_bytes(path))
        if (version := fields["format_version"]) != FORMAT_VERSION:
            raise StructsumError(f"{path} has format version {version!r}; upgrade structsum")
        return msgspec.convert(fields, Report)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise StructsumError(f"{path} is damaged; remove it and run again") from error


def input_figures(totals: RunTotals) -> dict[str, Any]:
    """The fields that say what was read, in a run's report and in a comparison's."""
    rejects = totals.rejects
    return {
        "counts": totals.counts,
        "rejects": {
            code: RejectsOfCode(count, rejects.firsts[code])
            for code, count in sorted(rejects.by_code.items())
        },
        "texts": totals.texts.means(),
        "too_long_to_score": totals.too_long,
    }


def _evaluation(totals: RunTotals, signature: str) -> dict[str, Any]:
    return {
        "signature": signature,
        "documents": totals.scored,
        "labels": dict(sorted(totals.labels.items())),
        "systems": {system: intervals(totals.scores[system]) for system in SYSTEMS},
        "gain_over_lead": {
            measure: {name: rounded(value) for name, value in gain.estimate()._asdict().items()}
            for measure, gain in totals.scores["gain"].items()
        },
    }


def _groups(groups: Groups) -> list[dict[str, Any]]:
    """Each group's scores. One measure's tests against LEAD are corrected together."""
    gains = {name: scores["gain"] for name, scores in groups.items() if "gain" in scores}
    tests = paired_tests(gains)
    return [
        {
            "value": name,
            "documents": documents_in(scores),
            "scored": documents_in(scores, "rouge1"),
            "systems": {each: intervals(scores[each]) for each in SYSTEMS if each in scores},
            "gain_over_lead": tests.get(name),
        }
        for name, scores in largest_first(groups)
    ]
