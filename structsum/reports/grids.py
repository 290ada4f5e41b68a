"""Tables of figures, ready to show on a page or in a terminal, and how measures are written."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from structsum.core.printable import printable
from structsum.corpus.field_values import NO_VALUE
from structsum.evaluation.rouge import MEASURES

TITLES = {name: name.replace("rouge", "ROUGE-") for name in MEASURES} | {"extract_f1": "Extract F1"}
VERDICTS = {
    "better": "better",
    "worse": "worse",
    "unclear": "no clear difference",
    "same": "the same",
    "too_few": "too few to tell",
}
ABSENT = "–"


class Cell(NamedTuple):
    value: str
    detail: str = ""  # in small type under the value, such as its interval
    verdict: str = ""
    tone: str = ""  # good or bad
    hint: str = ""  # shown on pointing at it


class GridRow(NamedTuple):
    label: str
    cells: list[Cell]
    note: str = ""  # under the label
    is_strong: bool = False


class Grid(NamedTuple):
    corner: str  # the heading of the labels
    headings: list[str]
    rows: list[GridRow]

    def lines(self) -> list[str]:
        """The grid for a terminal, with its values and verdicts."""
        table = [[self.corner, *self.headings]]
        for row in self.rows:
            cells = (f"{c.value} ({c.verdict})" if c.verdict else c.value for c in row.cells)
            table.append([row.label, *cells])
        table = [[printable(text) for text in row] for row in table]
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        return [
            "  ".join([label.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for label, *cells in table
        ]


def number(value: float | None, measure: str = "", sign: str = "") -> str:
    """A length, or else a score from 0 to 1 in points, as papers print it."""
    if value is None:
        return ABSENT
    return (
        f"{value:{sign},.1f}" if measure in ("words", "sentences") else f"{100 * value:{sign}.2f}"
    )


def percent(fraction: float | None) -> str:
    return ABSENT if fraction is None else f"{fraction:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def group_name(value: str, field: str) -> str:
    return f"(no {field})" if value == NO_VALUE else value


def mean_cell(scores: Mapping[str, Any], measure: str) -> Cell:
    """The mean of one measure, if the scores have it."""
    return Cell(number(scores[measure]["mean"], measure) if measure in scores else ABSENT)


def score_cell(score: Mapping[str, Any], sign: str = "") -> Cell:
    """A mean in points, with its interval if it has one."""
    mean, low, high = (number(score[part], sign=sign) for part in ("mean", "low", "high"))
    return Cell(mean, "" if score["low"] is None else f"{low} to {high}")


def gain_cell(gains: Mapping[str, Any] | None, measure: str) -> Cell:
    """One measure of `significance.paired_tests`, with its verdict."""
    if not gains or measure not in gains:
        return Cell(ABSENT)
    gain = gains[measure]
    return score_cell(gain, "+")._replace(
        verdict=VERDICTS[gain["verdict"]],
        tone={"better": "good", "worse": "bad"}.get(gain["verdict"], ""),
        hint="" if gain["p_value"] is None else f"p = {gain['p_value']:.2g}",
    )
