"""The report of a featurize or predict run: as data, as a page, and as a few lines of text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from structsum.core.errors import StructsumError
from structsum.evaluation.run_limits import Check
from structsum.evaluation.run_samples import Sample
from structsum.evaluation.run_totals import RunTotals
from structsum.evaluation.significance import Moments
from structsum.reports.measures import TITLES
from structsum.reports.pages import render
from structsum.selection.budget import Budget
from structsum.storage.files import read_bytes
from structsum.storage.manifest import Manifest, path_in
from structsum.storage.output import REPORT_HTML, REPORT_JSON
from structsum.version import __version__

FORMAT_VERSION = 1
SYSTEMS = {"model": "Model", "lead": "LEAD", "oracle": "Oracle"}

Report = dict[str, Any]


def build_report(
    manifest: Manifest,
    totals: RunTotals,
    checks: Sequence[Check] = (),
    previous_nights: Sequence[Mapping[str, Any]] = (),
) -> Report:
    """What report.json holds. None of the documents' text is in it."""
    return {
        "format_version": FORMAT_VERSION,
        "generator": f"structsum {__version__}",
        "run_id": manifest.run_id,
        "finished_at": manifest.finished_at,
        "settings": manifest.settings,
        "counts": msgspec.to_builtins(manifest.counts),
        "statuses": dict(sorted(totals.statuses.items())),
        "rejects": {
            code: {"count": count, "first": msgspec.to_builtins(totals.first_rejects[code])}
            for code, count in sorted(totals.rejects.items())
        },
        "lengths": {name: _rounded(moments.mean) for name, moments in totals.lengths.items()},
        "evaluation": _evaluation(totals, manifest.settings) if totals.labels else None,
        "limits": [check._asdict() for check in checks],
        "warnings": list(_warnings(totals, checks, manifest.settings)),
        "previous_nights": list(previous_nights),
    }


def report_files(report: Report, samples: Sequence[Sample]) -> dict[str, bytes]:
    budget = report["settings"].get("budget")
    page = render(
        "run.html",
        report=report,
        budget=budget and Budget(**budget),
        tonight=night_of(report),
        samples=samples,
        systems=SYSTEMS,
        titles=TITLES,
    )
    return {REPORT_JSON: json.dumps(report, indent=2).encode() + b"\n", REPORT_HTML: page.encode()}


def read_report(folder: str) -> Report:
    path = path_in(folder, REPORT_JSON)
    try:
        report = json.loads(read_bytes(path))
        version = report["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise StructsumError(f"{path} is damaged; remove it and run again") from error
    if version != FORMAT_VERSION:
        raise StructsumError(f"{path} has format version {version!r}; upgrade structsum")
    return report


def night_of(report: Report) -> dict[str, Any]:
    """The few figures of a report that later nights are set beside."""
    scored = report["evaluation"]
    return {
        "counts": report["counts"],
        "lengths": report["lengths"],
        "rouge1": scored and scored["systems"]["model"]["rouge1"]["mean"],
        "rouge2": scored and scored["systems"]["model"]["rouge2"]["mean"],
        "rouge1_over_lead": scored and scored["gain_over_lead"]["rouge1"]["mean"],
    }


def score_table(report: Report) -> list[str]:
    """The scores for a terminal, in points. With no references there are no lines."""
    if not (scored := report["evaluation"]):
        return []
    gains = scored["gain_over_lead"]
    rows = [["", *(TITLES[measure] for measure in gains), "words"]]
    for system, title in SYSTEMS.items():
        scores = scored["systems"][system]
        points = (f"{100 * scores[measure]['mean']:.2f}" for measure in gains)
        rows.append([title, *points, f"{scores['words']['mean']:.1f}"])
    rows.append(["Model - LEAD", *(f"{100 * gain['mean']:+.2f}" for gain in gains.values())])
    return [f"{name:<12}" + "".join(f"{cell:>12}" for cell in cells) for name, *cells in rows]


def _evaluation(totals: RunTotals, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "signature": settings["rouge"],
        "documents": sum(totals.labels.values()),
        "labels": dict(sorted(totals.labels.items())),
        "systems": {
            system: _estimates(totals.scores[system], ("mean", "low", "high")) for system in SYSTEMS
        },
        "gain_over_lead": _estimates(totals.scores["gain"], ("mean", "low", "high", "p_value")),
    }


def _estimates(scores: Mapping[str, Moments], fields: Sequence[str]) -> dict[str, Any]:
    estimates = {name: moments.estimate() for name, moments in scores.items()}
    return {
        name: {field: _rounded(getattr(estimate, field)) for field in fields}
        for name, estimate in estimates.items()
    }


def _rounded(value: float | None) -> float | None:
    """Short of the digits that depend on the order in which the workers' sums were added."""
    return value and float(f"{value:.8g}")


def _warnings(
    totals: RunTotals, checks: Sequence[Check], settings: Mapping[str, Any]
) -> Iterator[str]:
    yield from (f"limit crossed: {check}" for check in checks if check.crossed)
    yield from sorted(f"damaged file {reject}" for reject in totals.damage)
    if misfits := totals.statuses.get("nothing_fits"):
        yield f"no sentence fits the budget in {misfits:,} of the documents; raise it"
    if settings.get("labels") and not totals.labels:
        yield f"nothing was scored, as no document has what --labels {settings['labels']} asks for"
    if totals.unsplit_references:
        yield (
            f"{totals.unsplit_references:,} of the references hold several sentences on one line, "
            "which lowers ROUGE-Lsum; add --split-summaries"
        )
