"""The report of a featurize or predict run: as files, and as a few lines of text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from structsum.evaluation.significance import FEWEST_TESTED
from structsum.reports.grids import (
    ABSENT,
    TITLES,
    Cell,
    Grid,
    GridRow,
    gain_cell,
    group_name,
    mean_cell,
    number,
    percent,
    score_cell,
)
from structsum.reports.pages import render
from structsum.runs.limits import Check, Night
from structsum.runs.report import Report
from structsum.runs.samples import Sample
from structsum.runs.settings import PredictSettings
from structsum.storage.output import REPORT_HTML, REPORT_JSON

_SYSTEM_TITLES = {"model": "Model", "lead": "LEAD", "oracle": "Oracle"}
_UNITS = ("sentences", "words")


def report_files(report: Report, samples: Sequence[Sample]) -> dict[str, bytes]:
    """By file name: report.json, and the page, which also shows the samples."""
    scored = report.evaluation
    gains = scored["gain_over_lead"] if scored else {}
    page = render(
        "run.html",
        report=report,
        is_prediction=isinstance(report.settings, PredictSettings),
        headlines={TITLES[m]: _gain(gains[m]) for m in ("rouge1", "rouge2") if scored},
        quality=scored and _quality(scored),
        risks=report.risk and _risks(report.risk),
        groups=report.groups and _groups(report),
        fewest_tested=FEWEST_TESTED,
        limits=_limits(report.limits),
        nights=_nights(report),
        samples=samples,
    )
    return {REPORT_JSON: json.dumps(report.to_dict(), indent=2).encode() + b"\n", REPORT_HTML: page}


def score_table(report: Report) -> list[str]:
    """The scores for a terminal, in points, and any groups'. With neither there are no lines."""
    lines = []
    if scored := report.evaluation:
        gains = scored["gain_over_lead"]
        rows = [["", *(TITLES[measure] for measure in gains), "words"]]
        for system, title in _SYSTEM_TITLES.items():
            scores = scored["systems"][system]
            rows.append([title, *(mean_cell(scores, name).value for name in (*gains, "words"))])
        rows.append(["Model - LEAD", *(_gain(gain).value for gain in gains.values())])
        lines = [f"{name:<12}" + "".join(f"{cell:>12}" for cell in cells) for name, *cells in rows]
    return [*lines, "", *_groups(report).lines()] if report.groups else lines


def _gain(gain: Mapping[str, Any]) -> Cell:
    """A gain over LEAD, in colour if its interval leaves out zero."""
    tone = "good" if (gain["low"] or 0) > 0 else "bad" if (gain["high"] or 0) < 0 else ""
    return score_cell(gain, "+")._replace(tone=tone)


def _quality(scored: Mapping[str, Any]) -> Grid:
    gains = scored["gain_over_lead"]
    rows = [
        GridRow(
            _SYSTEM_TITLES[system],
            [*(score_cell(scores[m]) for m in gains), *(mean_cell(scores, u) for u in _UNITS)],
            is_strong=system == "model",
        )
        for system, scores in scored["systems"].items()
    ]
    cells = [*map(_gain, gains.values()), *(Cell("") for _ in _UNITS)]
    rows.append(GridRow("Gain over LEAD", cells, is_strong=True))
    return Grid("", [*(TITLES[measure] for measure in gains), "Sentences", "Words"], rows)


def _risks(risk: Mapping[str, Any]) -> list[Grid]:
    """How many summaries have each tenth of risk, and how many each flaw."""
    tenths = {f"{at / 10:.1f} to {(at + 1) / 10:.1f}": n for at, n in enumerate(risk["by_tenth"])}
    total = sum(tenths.values())
    return [
        Grid(
            title,
            ["Summaries", "Share"],
            [GridRow(name, [Cell(f"{n:,}"), Cell(percent(n / total))]) for name, n in rows.items()],
        )
        for title, rows in {"Risk": tenths, "Likely flaw": risk["flaws"]}.items()
        if rows
    ]


def _groups(report: Report) -> Grid:
    assert isinstance(report.settings, PredictSettings)
    field, is_scored = str(report.settings.report_by), bool(report.evaluation)
    rows = []
    for group in report.groups:
        scores = group["systems"]["model"]
        cells = [Cell(f"{group['documents']:,}"), mean_cell(scores, "words")]
        if is_scored:
            cells += [Cell(f"{group['scored']:,}"), mean_cell(scores, "rouge1")]
            cells += [mean_cell(scores, "rouge2"), gain_cell(group["gain_over_lead"], "rouge1")]
        rows.append(GridRow(group_name(group["value"], field), cells))
    of_scores = ["Scored", "ROUGE-1", "ROUGE-2", "ROUGE-1 over LEAD"] if is_scored else []
    return Grid(field, ["Digests" if report.digests else "Documents", "Words", *of_scores], rows)


def _limits(checks: Sequence[Check]) -> Grid:
    rows = []
    for check in checks:
        measured = check.measured
        if check.crossed:
            outcome = Cell("crossed", tone="bad")
        else:
            outcome = Cell("no earlier night") if measured is None else Cell("kept", tone="good")
        shown = "not measured" if measured is None else str(round(measured, 4))
        rows.append(GridRow(check.name, [Cell(str(check.limit)), Cell(shown), outcome]))
    return Grid("", ["Limit", "Measured", "Result"], rows)


def _nights(report: Report) -> Grid:
    """This night, then those before it. A column that none of them has is left out."""
    nights = [report.as_night(report.date), *report.previous_nights]
    figures = [_night_figures(night) for night in nights]
    headings = [name for name in figures[0] if any(each[name] != ABSENT for each in figures)]
    rows = [
        GridRow(
            night.date or "This night",
            [Cell(own[name]) for name in headings],
            note="another model" if night.model_id != nights[0].model_id else "",
            is_strong=night is nights[0],
        )
        for night, own in zip(nights, figures, strict=True)
    ]
    return Grid("", headings, rows)


def _night_figures(night: Night) -> dict[str, str]:
    texts, missing = night.texts, night.missing_inputs
    return {
        "Written": f"{night.counts.written:,}",
        "Rejected": f"{night.counts.rejected:,}",
        "Missing inputs": ABSENT if missing is None else str(missing),
        "Empty": percent(texts.get("empty_share")),
        "Repeated": percent(texts.get("repeated_share")),
        "Words a document": number(texts.get("words"), "words"),
        "Sentences a summary": number(night.lengths.get("sentences"), "sentences"),
        "Words a summary": number(night.lengths.get("words"), "words"),
        "Risky": percent(night.risky_share),
        "ROUGE-1": number(night.rouge1),
        "ROUGE-2": number(night.rouge2),
        "ROUGE-1 over LEAD": number(night.rouge1_over_lead, sign="+"),
    }
