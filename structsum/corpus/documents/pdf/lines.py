"""Join a page's runs into lines by where they stand, whatever the order in which they are drawn.

Runs that nearly touch are a piece. The pieces of a row are one line, unless the gap between them
goes on above or below it, as the gap between columns does.
"""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter, sub

from structsum.corpus.documents.pdf.fonts import Font
from structsum.corpus.documents.pdf.line_text import WIDE_GAP, typeset
from structsum.corpus.documents.pdf.runs import Run
from structsum.corpus.documents.pdf.wording import BULLETS

_WIDEST_SPACE = 3  # ems, in a justified line
_SAME_ROW = 0.3  # ems between baselines
_LABEL = re.compile(rf"[{BULLETS}*–—o-]|[(\[]?(?:\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)\]]|\d+(?:\.\d+)+\.")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d+)*")

_PLAIN = Font()
_left, _baseline, _text = attrgetter("left"), attrgetter("baseline"), attrgetter("text")


@dataclass(slots=True, eq=False)
class Line:
    """A line of type, or a piece of one. Its places are measured as a run's are."""

    runs: list[Run]
    left: float
    right: float
    baseline: float
    size: float
    rank: int  # its place in the order of drawing
    text: str = ""
    font: Font = _PLAIN  # bold or of fixed width if all of it is
    beside: list["Line"] = field(default_factory=list)  # the lines of its row, itself included

    def add(self, other: "Line") -> None:
        self.runs += other.runs
        if other.right - other.left > self.right - self.left:
            self.baseline, self.size = other.baseline, other.size
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.rank = min(self.rank, other.rank)


def pieces_of(runs: list[Run]) -> list[Line]:
    """The runs that follow one another closely, joined. They must have one angle."""
    pieces: list[Line] = []
    piece, widest = None, 0.0
    for run in runs:
        if piece is not None and _is_close(piece, run):
            piece.runs.append(run)
            if run.right > piece.right:
                piece.right = run.right
            if run.left < piece.left:
                piece.left = run.left
        else:
            piece = Line([run], run.left, run.right, run.baseline, run.size, len(pieces))
            pieces.append(piece)
            widest = run.right - run.left
            continue
        if run.size > 1.1 * piece.size or (
            run.right - run.left > widest and run.size > 0.9 * piece.size
        ):
            piece.baseline, piece.size, widest = run.baseline, run.size, run.right - run.left
    return pieces


def lines_of(pieces: list[Line]) -> list[Line]:
    """The lines that pieces make, with their text, from the top down."""
    rows = [_touching_joined(row) for row in _rows(pieces)]
    _attach_strays(rows)
    upwards = sorted((piece for row in rows for piece in row), key=_baseline)
    heights = list(map(_baseline, upwards))
    joins: set[Line] = set()  # the pieces that go on from the one before
    for piece, following in (pair for row in rows for pair in pairwise(row)):
        is_label = piece not in joins and _is_label(piece, following)
        if is_label or not _is_gutter(piece, following, upwards, heights):
            joins.add(following)
    lines: list[Line] = []
    for row in rows:
        beside: list[Line] = []
        for piece in row:
            if piece in joins:
                beside[-1].add(piece)
            else:
                beside.append(piece)
                piece.beside = beside
        beside[:] = filter(_spell, beside)
        lines += beside
    return _with_drop_caps(lines)


def _is_close(piece: Line, run: Run) -> bool:
    last = piece.runs[-1]
    small, em = (run.size, piece.size) if run.size < piece.size else (piece.size, run.size)
    if run.wall > piece.right:
        return False
    if last.text in BULLETS and len(piece.runs) == 1:  # which may have any size
        return 0 < run.left - last.left < 4 * em and abs(run.baseline - last.baseline) < 0.6 * em
    if run.left - piece.right > WIDE_GAP * em or piece.left - run.right > WIDE_GAP * em:
        return False
    if run.baseline == last.baseline:
        return em < 1.8 * small or min(len(run.text), len(last.text)) > 2 or run.size < piece.size
    # A skewed scan's line drifts, and a formula's goes up and down. A drop cap stands apart.
    is_level = (
        abs(run.baseline - piece.baseline) < 0.6 * em
        or abs(run.baseline - last.baseline) < 0.2 * em
    )
    return is_level and em < 2.2 * small and run.left > last.left - 2 * em


def _rows(pieces: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=_baseline, reverse=True):
        top = rows[-1][0] if rows else None
        if top and top.baseline - piece.baseline < _SAME_ROW * min(top.size, piece.size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=_left) for row in rows]


def _touching_joined(row: list[Line]) -> list[Line]:
    joined = row[:1]
    for piece in row[1:]:
        last = joined[-1]
        small, em = min(last.size, piece.size), max(last.size, piece.size)
        is_near = piece.left - last.right < WIDE_GAP * small and em < 1.8 * small
        if is_near and piece.runs[0].wall < last.right:
            last.add(piece)
        else:
            joined.append(piece)
    return joined


def _attach_strays(rows: list[list[Line]]) -> None:
    """Give their line to the raised and lowered pieces that were drawn apart from it."""
    heights = [row[0].baseline for row in rows]
    steps = [math.inf, *map(sub, heights, heights[1:]), math.inf]
    for at, row in enumerate(rows):
        nearest = min(steps[at], steps[at + 1])
        for stray in [each for each in row if nearest < each.size > (each.right - each.left) / 6]:
            for other in (*rows[at + 1 : at + 3], *rows[max(0, at - 2) : at]):
                if not other or abs(other[0].baseline - stray.baseline) > 1.5 * stray.size:
                    continue
                host = next((piece for piece in other if _is_host(piece, stray)), None)
                if host:
                    host.runs += stray.runs
                    host.left, host.right = min(host.left, stray.left), max(host.right, stray.right)
                    row.remove(stray)
                    other[:] = _touching_joined(other)
                    break


def _is_host(piece: Line, stray: Line) -> bool:
    em = piece.size
    is_near = piece.left - 0.4 * em < stray.right and stray.left < piece.right + 0.4 * em
    is_small = 0.4 * em < stray.size < 0.95 * em
    return is_near and is_small and -0.45 * em < stray.baseline - piece.baseline < 0.6 * em


def _is_label(piece: Line, following: Line) -> bool:
    """Whether a piece is the bullet or the number of what follows it."""
    first, em = following.runs[0], piece.size
    if (
        max(piece.right - piece.left, following.left - piece.right) > 4 * em
        or first.wall > piece.right
    ):
        return False
    label = "".join([run.text for run in piece.runs])
    if not label[-1:].isdigit():
        return bool(_LABEL.fullmatch(label)) and (
            len(label) == 1 or following.rank == piece.rank + 1
        )
    is_heading = first.text[:1].isupper() and ("." in label or first.font.is_bold)
    return (
        is_heading and following.rank == piece.rank + 1 and bool(_SECTION_NUMBER.fullmatch(label))
    )


def _is_gutter(piece: Line, following: Line, upwards: list[Line], heights: list[float]) -> bool:
    """Whether the gap between two pieces of a row is one between columns, and not a wide space."""
    small, em = sorted((piece.size, following.size))
    y, start, stop = piece.baseline, piece.right, following.left
    if em > 1.15 * small or following.runs[0].wall > start:
        return True
    below = reversed(upwards[bisect_left(heights, y - 6 * em) : bisect_left(heights, y - em / 2)])
    above = upwards[bisect_left(heights, y + em / 2) : bisect_left(heights, y + 6 * em)]
    crossings = 0  # the sides on which a near line goes across the gap
    edges = 0  # the most lines, on one side, that start or end where these do
    for near in (below, above):
        starts = ends = 0
        for line in near:
            if line.left < start and line.right > stop:
                crossings += abs(line.baseline - y) < 3 * em
                break
            starts += -1.6 * em < line.left - stop < em / 5 and line.left > start
            ends += abs(line.right - start) < em / 5
            if starts > 2:
                return True
        edges = max(edges, starts, ends)
    # A wider gap within a paragraph is where words were taken out, or are to be filled in.
    is_within = crossings == 2 or (crossings == 1 and following.runs[0].text[:1].islower())
    return edges > crossings or (stop - start > _WIDEST_SPACE * em and not is_within)


def _spell(line: Line) -> bool:
    """Give a line its text and its type, and say whether it has any text."""
    line.runs = list(filter(_text, line.runs))
    if line.runs:
        line.text, line.font, line.size = typeset(line.runs)
    return bool(line.runs)


def _with_drop_caps(lines: list[Line]) -> list[Line]:
    """Give each large initial letter to the first of the lines that stand beside it."""
    for cap in [line for line in lines if len(line.text) <= 2 and line.text[-1:].isupper()]:
        beside = [
            line
            for line in lines
            if 1.8 * line.size <= cap.size
            and -0.5 * line.size < line.left - cap.right < 1.5 * line.size
            and -0.5 * line.size < line.baseline - cap.baseline < 0.8 * cap.size
        ]
        if beside:
            first = beside[0]
            # "A" and "I" may be words. Then the first line is set off, as the others are not.
            nearest = min((line.left for line in beside[1:]), default=cap.right)
            is_word = cap.runs[-1].space < 0 or first.left - nearest > 0.15 * first.size
            first.text = cap.text + " " * (is_word and cap.text[-1] in "AIOÀEY") + first.text
            for line in beside:
                line.left = cap.left
            lines.remove(cap)
            cap.beside.remove(cap)
    return lines
