"""The report of a featurize or predict run, as data: what report.json holds."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from structsum.core.errors import StructsumError
from structsum.evaluation.groups import MOST_GROUPS, NO_VALUE, Groups, documents_in, largest_first
from structsum.evaluation.significance import intervals, paired_tests, rounded
from structsum.runs.limits import DEFAULT_WARNINGS, Check, Nights, usual_length
from structsum.runs.totals import RunTotals
from structsum.storage.files import read_bytes
from structsum.storage.manifest import Manifest, path_in
from structsum.storage.output import REPORT_JSON
from structsum.version import __version__

FORMAT_VERSION = 1
SYSTEMS = ("model", "lead", "oracle")
MARKUP_SHARE = 0.1  # of the texts: more than a few that happen to be about HTML

Report = dict[str, Any]


def build_report(
    manifest: Manifest,
    totals: RunTotals,
    checks: Sequence[Check] = (),
    previous_nights: Nights = (),
    *,
    model_name: str | None = None,
    date: str | None = None,
    missing_inputs: Sequence[str] = (),
) -> Report:
    """What report.json holds. None of the documents' text is in it.

    Args:
        manifest: Of the finished run.
        totals: Of all its documents.
        checks: Of the limits that were set.
        previous_nights: `night_of` each earlier date's report, with its `date`.
        model_name: The model's name or file, as the user gave it.
        date: A night's date, which is that of its input.
        missing_inputs: The input paths that named no file.
    """
    settings = manifest.settings
    return {
        "format_version": FORMAT_VERSION,
        "generator": f"structsum {__version__}",
        "run_id": manifest.run_id,
        "finished_at": manifest.finished_at,
        "date": date,
        "model": model_name,
        "settings": settings,
        **input_figures(totals),
        "digests": manifest.groups,
        "missing_inputs": list(missing_inputs),
        "statuses": dict(sorted(totals.statuses.items())),
        "queries": {"asked": totals.queries, "unmatched": totals.unmatched_queries},
        "lengths": {unit: rounded(moments.mean) for unit, moments in totals.lengths.items()},
        "evaluation": _evaluation(totals, settings["rouge"]) if totals.labels else None,
        "groups": _groups(totals.groups),
        "limits": [check._asdict() for check in checks],
        "warnings": list(warnings_of(totals, settings, checks, previous_nights, missing_inputs)),
        "previous_nights": list(previous_nights),
    }


def read_report(folder: str) -> Report:
    """The report.json of a finished output folder."""
    path = path_in(folder, REPORT_JSON)
    try:
        report = json.loads(read_bytes(path))
        version = report["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise StructsumError(f"{path} is damaged; remove it and run again") from error
    if version != FORMAT_VERSION:
        raise StructsumError(f"{path} has format version {version!r}; upgrade structsum")
    # Older ones lack these.
    return {"date": None, "model": None, "digests": None, "texts": {}, "groups": []} | report


def night_of(report: Report) -> dict[str, Any]:
    """The few figures of a report that later nights are set beside."""
    scored, missing = report["evaluation"], report.get("missing_inputs")
    return {
        "model_id": report["settings"].get("model_id"),
        "counts": report["counts"],
        "texts": report["texts"],
        "missing_inputs": None if missing is None else len(missing),
        "lengths": report["lengths"],
        "rouge1": scored and scored["systems"]["model"]["rouge1"]["mean"],
        "rouge2": scored and scored["systems"]["model"]["rouge2"]["mean"],
        "rouge1_over_lead": scored and scored["gain_over_lead"]["rouge1"]["mean"],
    }


def input_figures(totals: RunTotals) -> Report:
    """The fields that say what was read, in a run's report and in a comparison's."""
    return {
        "counts": {"read": totals.read, "written": totals.written, "rejected": totals.rejected},
        "rejects": {
            code: {"count": count, "first": msgspec.to_builtins(totals.first_rejects[code])}
            for code, count in sorted(totals.rejects.items())
        },
        "texts": totals.texts.means(),
        "too_long_to_score": totals.too_long,
    }


def warnings_of(
    totals: RunTotals,
    settings: Mapping[str, Any],
    checks: Sequence[Check] = (),
    previous_nights: Nights = (),
    missing_inputs: Sequence[str] = (),
) -> Iterator[str]:
    """All that a reader should know before trusting the figures, the gravest first."""
    findings = _findings(totals, previous_nights, missing_inputs)
    for check in checks:
        if check.crossed:
            finding = f" ({findings[check.name]})" if check.name in findings else ""
            yield f"limit crossed: {check}{finding}"
    limited = {check.name for check in checks}
    for check in DEFAULT_WARNINGS.check(totals, previous_nights, missing_inputs):
        if check.crossed and check.name not in limited:
            yield f"{findings[check.name]}; check the input"
    yield from sorted(f"damaged file {reject}" for reject in totals.damage)

    texts = totals.texts
    is_format_given = "text_format" in settings["reading"]
    if texts.with_markup > MARKUP_SHARE * texts.documents and not is_format_given:
        yield (
            f"{texts.with_markup:,} of the {texts.documents:,} texts hold HTML tags or entities; "
            "if they are markup, read them with --text-format html"
        )
    if texts.with_scans:
        yield (
            f"{texts.with_scans:,} of the {texts.documents:,} documents are PDFs with scanned "
            "pages, which gave no text; run OCR on them"
        )
    if misfits := totals.statuses.get("nothing_fits"):
        yield f"no sentence fits the budget in {misfits:,} of the documents; raise it"
    if totals.digests == totals.written > 1:
        yield "no two documents are of one group; check --group-by"
    if totals.unmatched_queries:
        yield (
            f"the query matches nothing for {totals.unmatched_queries:,} of the {totals.queries:,} "
            "summaries that have one, so those are plain summaries"
        )
    yield from _scoring_warnings(totals, settings)
    if field := settings.get("report_by"):
        yield from _group_warnings(totals, field)


def _findings(totals: RunTotals, nights: Nights, missing_inputs: Sequence[str]) -> dict[str, str]:
    """By the name of a limit, what it measured, in words."""
    texts, usual = totals.texts, usual_length(nights)
    of_all = f"of the {texts.documents:,} documents"
    findings = {
        "empty_share": f"{texts.empty:,} {of_all} are empty",
        "repeated_share": f"{texts.repeated:,} {of_all} repeat another's text",
        "missing_inputs": f"no file is at {', '.join(missing_inputs)}",
    }
    if usual and texts.documents:
        findings["length_change"] = (
            f"the documents' mean length is {texts.words / texts.documents:,.0f} words, "
            f"against {usual:,.0f} on earlier nights"
        )
    return findings


def _scoring_warnings(totals: RunTotals, settings: Mapping[str, Any]) -> Iterator[str]:
    if totals.too_long:
        yield (
            f"{totals.too_long:,} of the documents with a reference, such as "
            f"{totals.first_too_long}, were summarized but not scored: the summary and the "
            "reference are too long to compare"
        )
    elif settings.get("labels") and not totals.labels:
        yield f"nothing was scored, as no document has what --labels {settings['labels']} asks for"
    if totals.unsplit_references:
        yield (
            f"{totals.unsplit_references:,} of the references hold several sentences on one line, "
            "which lowers ROUGE-Lsum; add --split-summaries"
        )


def _group_warnings(totals: RunTotals, field: str) -> Iterator[str]:
    if list(totals.groups) == [NO_VALUE]:
        yield f"no document has a {field}; check --report-by"
    if left_out := (totals.digests or totals.written) - sum(
        map(documents_in, totals.groups.values())
    ):
        yield (
            f"--report-by {field} has over {MOST_GROUPS} values, and only the first by name are "
            f"shown, which leaves out {left_out:,} documents; choose a field with fewer"
        )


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
