"""An experiment's report for people: the same tables as a page and as Markdown."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple

from structsum.core.printable import printable
from structsum.evaluation.significance import SIGNIFICANCE
from structsum.experiment.results import WIDE_GAP, JsonObject
from structsum.reports.experiment_figures import is_figure, plot
from structsum.reports.measures import is_better, number, title_of
from structsum.reports.pages import render
from structsum.selection.budget import Budget


class Cell(NamedTuple):
    value: str
    margin: str = ""
    mark: str = ""  # of a significant difference
    tone: str = ""
    test: str = ""


class Line(NamedTuple):
    label: str
    system: str
    is_baseline: bool
    cells: list[Cell]


class Sheet(NamedTuple):
    """A table in words. A figure is one with a picture."""

    name: str
    title: str
    headings: list[tuple[str, str]]  # the measure, and of what
    lines: list[Line]
    picture: bytes | None


def report_files(report: JsonObject) -> dict[str, bytes]:
    """By file name: the page, the Markdown, and the pictures that the Markdown shows."""
    sheets = [_sheet(table, report["counts"]["small_training"]) for table in report["tables"]]
    notes, warnings = list(_notes(report)), report["warnings"]
    pictures = {f"{sheet.name}.png": sheet.picture for sheet in sheets if sheet.picture}
    embedded = {name: base64.b64encode(data).decode() for name, data in pictures.items()}
    title = f"Experiment on {report['counts']['tested']:,} documents"
    page = render(
        "experiment.html",
        title=title,
        notes=notes,
        warnings=warnings,
        sheets=sheets,
        pictures=embedded,
    )
    remarks = [*(f"Warning: {warning}" for warning in warnings), *notes]
    markdown = "\n".join(_markdown(title, remarks, sheets)) + "\n"
    return pictures | {"report.md": markdown.encode(), "report.html": page.encode()}


def _notes(report: JsonObject) -> Iterator[str]:
    settings, counts = report["settings"], report["counts"]
    if counts["folds"] == 1:
        design = f"A fixed test set, and {counts['training'][0]:,} documents to learn from"
    else:
        design = f"{counts['folds']}-fold cross-validation, which tests each document once"
    yield f"{design}. Budget: {Budget(**settings['budget'])}. Seed: {settings['seed']}."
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
            f"†: in at least one fold, the solver stopped with a gap over {WIDE_GAP:.0%}. "
            "The score then reflects the solver as well as the method."
        )
    if "collapsed" in statuses:
        yield "“collapsed”: in at least one fold, no weights did better than w = 0."
    yield f"ROUGE settings: {settings['rouge']}"


def _sheet(table: JsonObject, small_size: int) -> Sheet:
    columns = table["columns"]
    headings = [(title_of(column["measure"]), _scope(column, small_size)) for column in columns]
    lines = [
        Line(
            printable(row["label"]) + (f", c = {row['c']:g}" if row["c"] else ""),
            printable(row["system"]),
            row["system"] == row["against"],
            [
                _cell(cell, column["measure"])
                for cell, column in zip(row["cells"], columns, strict=True)
            ],
        )
        for row in table["rows"]
    ]
    picture = plot(table) if is_figure(table) else None
    return Sheet(table["name"], table["title"], headings, lines, picture)


def _scope(column: JsonObject, small_size: int) -> str:
    return f"trained on {small_size}" if column["small"] else printable(column["group"] or "")


def _cell(cell: JsonObject, measure: str) -> Cell:
    score, gain = cell["score"], cell["gain"]
    if score is None:
        return Cell("collapsed" if cell["status"] == "collapsed" else "–")
    shown = Cell(number(score["mean"], measure) + "†" * (cell["status"] == "unconverged"))
    if score["high"] is None:
        return shown
    shown = shown._replace(margin=f"±{number(score['high'] - score['mean'], measure)}")
    if gain is None:
        return shown
    mean, low, high = (number(gain[part], measure, "+") for part in ("mean", "low", "high"))
    shown = shown._replace(test=f"{mean} ({low} to {high}), p = {gain['p_value']:.2g}")
    if gain["p_value"] >= SIGNIFICANCE:
        return shown
    tone = {True: "good", False: "bad", None: ""}[is_better(gain["mean"], measure)]
    return shown._replace(mark="▲" if gain["mean"] > 0 else "▼", tone=tone)


def _markdown(title: str, remarks: list[str], sheets: list[Sheet]) -> Iterator[str]:
    yield f"# {title}\n"
    yield from (f"- {_escaped(printable(remark))}" for remark in remarks)
    for sheet in sheets:
        yield f"\n## {sheet.title}\n"
        if sheet.picture:
            yield f"![{sheet.title}]({sheet.name}.png)\n"
        yield _markdown_row(["Method", *(", ".join(filter(None, each)) for each in sheet.headings)])
        yield "|---" + "|--:" * len(sheet.headings) + "|"
        for line in sheet.lines:
            cells = (f"{cell.value} {cell.margin} {cell.mark}".strip() for cell in line.cells)
            yield _markdown_row([line.label + " (baseline)" * line.is_baseline, *cells])


def _markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)
