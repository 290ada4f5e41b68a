"""Li's Figures 1 and 2: scores against c."""

from __future__ import annotations

import io
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from structsum.experiment.report_types import ReportCell, ReportTable
from structsum.reports.grids import TITLES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES = (("#c2570c", "s"), ("#2458c5", "o"))
_COLLAPSE_ROW_HEIGHT = 0.05  # of the panel
_PARTS = {"precision": "P", "recall": "R", "fmeasure": "F"}


def title_of(measure: str) -> str:
    """One of an experiment's SCORES, as it heads an axis or a column."""
    if measure == "extract_fmeasure":
        return TITLES["extract_f1"]
    name, _, part = measure.partition("_")
    return f"{TITLES[name]}-{_PARTS[part]}" if part else name.capitalize()


def is_figure(table: ReportTable) -> bool:
    return table["rows"][0]["c"] is not None


def plot(table: ReportTable) -> bytes:
    """A PNG with a panel for each score, and a curve for each label of the rows."""
    from matplotlib.figure import Figure

    scores = [
        (i, each["measure"])
        for i, each in enumerate(table["columns"])
        if each["measure"] != "words"
    ]
    figure = Figure(figsize=(9, 3.4), dpi=150, layout="constrained")
    for panel, (column, measure) in zip(figure.subplots(1, len(scores)), scores, strict=True):
        for place, (label, rows) in enumerate(groupby(table["rows"], itemgetter("label"))):
            cells = {c: row["cells"][column] for row in rows if (c := row["c"]) is not None}
            _curve(panel, place, label, cells)
        panel.set(xscale="log", xlabel="c", ylabel=title_of(measure))
        panel.margins(y=0.2)
        if not any(row["cells"][column]["score"] for row in table["rows"]):
            panel.set_yticks([])
        panel.spines[["top", "right"]].set_visible(False)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=4, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _curve(panel: Axes, place: int, label: str, cells: dict[float, ReportCell]) -> None:
    """A line in its 95% band. A collapse is a cross by the axis, and † is an unconverged fit."""
    color, marker = _STYLES[place]
    mean, low, high = (
        100 * np.array([cell["score"] and cell["score"][part] for cell in cells.values()], float)
        for part in ("mean", "low", "high")
    )
    panel.plot(list(cells), mean, color=color, marker=marker, label=label)
    panel.fill_between(list(cells), low, high, color=color, alpha=0.12, linewidth=0)
    for (c, cell), height in zip(cells.items(), mean, strict=True):
        if cell["status"] == "unconverged":
            panel.annotate("†", (c, height), (4, 5), textcoords="offset points", color=color)
    if collapsed := [c for c, cell in cells.items() if cell["status"] == "collapsed"]:
        heights = [(place + 1) * _COLLAPSE_ROW_HEIGHT] * len(collapsed)
        along_axis = panel.get_xaxis_transform()
        panel.plot(
            collapsed, heights, "x", color=color, transform=along_axis, label=f"{label}: collapsed"
        )
