"""An experiment's report for people: the same tables as a page and as Markdown."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple

from structsum.core.printable import printable
from structsum.evaluation.significance import SIGNIFICANCE
from structsum.experiment.folder import JsonObject
from structsum.experiment.report_types import (
    ExperimentReport,
    ReportCell,
    ReportColumn,
    ReportTable,
)
from structsum.reports.experiment_figures import is_figure, plot, title_of
from structsum.reports.grids import ABSENT, Cell, Grid, GridRow, number
from structsum.reports.pages import moment, render
from structsum.selection.budget import Budget
from structsum.storage.output import REPORT_HTML


class Section(NamedTuple):
    """One table of the report. A figure is a table with a picture."""

    name: str
    title: str
    grid: Grid
    picture: bytes | None  # a PNG


def report_files(report: ExperimentReport) -> dict[str, bytes]:
    """By file name: the page, the Markdown, and the pictures that the Markdown shows."""
    sections = [_section(table, report["counts"]["small_training"]) for table in report["tables"]]
    notes, warnings = list(_notes(report)), report["warnings"]
    pictures = {f"{each.name}.png": each.picture for each in sections if each.picture}
    title = f"Experiment on {report['counts']['tested']:,} documents"
    page = render(
        "experiment.html",
        title=title,
        notes=notes,
        warnings=warnings,
        sections=sections,
        pictures={name: base64.b64encode(data).decode() for name, data in pictures.items()},
        methods=list(_methods(report)),
    )
    remarks = [*(f"Warning: {warning}" for warning in warnings), *notes]
    markdown = "\n".join(_markdown(title, remarks, sections)) + "\n"
    return pictures | {"report.md": markdown.encode(), REPORT_HTML: page}


def _notes(report: ExperimentReport) -> Iterator[str]:
    settings, counts = report["settings"], report["counts"]
    if counts["folds"] == 1:
        design = f"A fixed test set, and {counts['training'][0]:,} documents to learn from"
    else:
        design = f"{counts['folds']}-fold cross-validation, which tests each document once"
    yield (
        f"{design}. Budget: {Budget(**settings['budget'])}. Seed: {settings['seed']}. "
        f"Finished {moment(report['finished_at'])}."
    )
    if settings["labels"] == "extract":
        yield "ROUGE and extract F1 are measured against the corpus's own extracts."
    else:
        yield (
            "ROUGE is measured against the written summaries. Extract F1, coverage and balance use "
            "extracts derived from them, so this only approximates the papers, whose extracts "
            "were chosen by people."
        )
    yield (
        "Scores are means over documents × 100, and ± is a 95% interval. ▲ and ▼ mark a paired "
        f"difference from the row's baseline (p < {SIGNIFICANCE}, with Holm's correction within "
        "the column)."
    )
    rows = (row for table in report["tables"] for row in table["rows"])
    statuses = {cell["status"] for row in rows for cell in row["cells"]}
    if "unconverged" in statuses:
        yield (
            "†: in at least one fold, training ran out of rounds well before it was done. "
            "The method might score otherwise with more."
        )
    if "collapsed" in statuses:
        yield "“collapsed”: in at least one fold, training learned nothing, so there is no score."
    yield f"ROUGE settings: {settings['rouge']}"


def _methods(report: ExperimentReport) -> Iterator[JsonObject]:
    """Each of our systems, with the labels that the tables give it."""
    rows = [row for table in report["tables"] for row in table["rows"]]
    for each in report["systems"]:
        if each["method"] and not each["small"]:
            labels = dict.fromkeys(row["label"] for row in rows if row["system"] == each["system"])
            yield {**each, "labels": list(labels)}


def _section(table: ReportTable, small_size: int) -> Section:
    columns = table["columns"]
    rows = [
        GridRow(
            row["label"] + (f", c = {row['c']:g}" if row["c"] else ""),
            [
                _cell(cell, column["measure"])
                for cell, column in zip(row["cells"], columns, strict=True)
            ],
            note="baseline" if row["system"] == row["against"] else "",
        )
        for row in table["rows"]
    ]
    grid = Grid("Method", [_heading(column, small_size) for column in columns], rows)
    return Section(table["name"], table["title"], grid, plot(table) if is_figure(table) else None)


def _heading(column: ReportColumn, small_size: int) -> str:
    scope = f"trained on {small_size}" if column["small"] else column["group"]
    return ", ".join(filter(None, [title_of(column["measure"]), scope]))


def _cell(cell: ReportCell, measure: str) -> Cell:
    score, gain = cell["score"], cell["gain"]
    if score is None:
        return Cell("collapsed" if cell["status"] == "collapsed" else ABSENT)
    shown = Cell(number(score["mean"], measure) + "†" * (cell["status"] == "unconverged"))
    if score["high"] is None:
        return shown
    shown = shown._replace(detail=f"±{number(score['high'] - score['mean'], measure)}")
    if gain is None or gain["p_value"] is None:
        return shown
    mean, low, high = (number(gain[part], measure, "+") for part in ("mean", "low", "high"))
    shown = shown._replace(hint=f"{mean} ({low} to {high}), p = {gain['p_value']:.2g}")
    if gain["p_value"] >= SIGNIFICANCE:
        return shown
    is_better = (gain["mean"] > 0) != (measure == "redundancy")
    tone = "" if measure == "words" else "good" if is_better else "bad"
    return shown._replace(verdict="▲" if gain["mean"] > 0 else "▼", tone=tone)


def _markdown(title: str, remarks: list[str], sections: list[Section]) -> Iterator[str]:
    yield f"# {title}\n"
    yield from (f"- {_escaped(remark)}" for remark in remarks)
    for name, title, grid, picture in sections:
        yield f"\n## {title}\n"
        if picture:
            yield f"![{title}]({name}.png)\n"
        yield _markdown_row([grid.corner, *grid.headings])
        yield "|---" + "|--:" * len(grid.headings) + "|"
        for row in grid.rows:
            cells = (f"{cell.value} {cell.detail} {cell.verdict}".strip() for cell in row.cells)
            yield _markdown_row([f"{row.label} ({row.note})" if row.note else row.label, *cells])


def _markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))
