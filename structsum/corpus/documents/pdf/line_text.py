"""The text of a line, from its runs: with its spaces, its superscripts and its direction."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from structsum.corpus.documents.pdf.fonts import Font
from structsum.corpus.documents.pdf.runs import Run
from structsum.corpus.documents.pdf.scripts import (
    RIGHT_TO_LEFT,
    UNSPACED,
    in_reading_order,
    is_right_to_left,
)
from structsum.corpus.documents.pdf.wording import BULLETS
from structsum.corpus.documents.superscripts import subscript, superscript

WIDE_GAP = 0.85  # ems: wider than nearly any space, and narrower than the gap between columns

_RAISED, _LOWERED = 0.2, 0.04  # ems from the baseline
_SMALLER = 0.9  # of the line's size
_BY_SHIFT: dict[int, Callable[[str], str]] = {0: str, 1: superscript, -1: subscript}


def typeset(runs: list[Run]) -> tuple[str, Font, float]:
    """A line's text, font and size. It is bold, or of fixed width, if all of its words are."""
    if len(runs) == 1 and not RIGHT_TO_LEFT.match(runs[0].text):
        return runs[0].text, runs[0].font, runs[0].size
    runs = sorted(runs, key=attrgetter("left"))
    main = max(runs, key=_weight)
    parts = list(_parts(runs, main))
    text = "".join([part for _, part in parts])
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        glyphs = [_BY_SHIFT[shift](part) for shift, part in parts]
        text = in_reading_order(glyphs, is_right_to_left(text))
    elif any(shift for shift, _ in parts):
        text = ""
        for shift, group in groupby(parts, itemgetter(0)):
            text += _BY_SHIFT[shift]("".join([part for _, part in group]))
    font = main.font
    if font.is_bold or font.is_fixed_width:
        fonts = [run.font for run in runs if any(map(str.isalpha, run.text))] or [font]
        font = Font(all(each.is_bold for each in fonts), all(each.is_fixed_width for each in fonts))
    # A line keeps the size of its prose, however much of it is code in smaller type.
    larger = (run for run in runs if main.size < run.size < 1.3 * main.size and len(run.text) > 2)
    return text, font, max([main.size, *(run.size for run in larger if run.text[-2:].islower())])


def _weight(run: Run) -> float:
    return 0 if run.text in BULLETS else (run.right - run.left) * run.size**2


def _parts(runs: list[Run], main: Run) -> Iterator[tuple[int, str]]:
    """The runs' texts and the spaces between them, each with 1 if raised and -1 if lowered."""
    baseline = main.baseline
    last, last_shift, right = None, 0, runs[0].right
    for run in runs:
        shift = 0 if run.baseline == baseline else _shift(run, last, main.size, baseline)
        if last is not None and run.left - right > last.space and not _is_unspaced(last, run):
            yield shift if shift == last_shift else 0, " "
        if not shift and run.size > _SMALLER * main.size:
            baseline = run.baseline  # a skewed scan's drifts
        yield shift, run.text
        last, last_shift, right = run, shift, max(right, run.right)


def _shift(run: Run, last: Run | None, size: float, baseline: float) -> int:
    rise = (run.baseline - baseline) / size
    if run.text in BULLETS:
        return 0
    if run.size < _SMALLER * size:
        return 1 if rise > _RAISED else -(rise < -_LOWERED)
    # Type of the full size is an exponent or an index only if it is a figure that touches a word.
    if last is None or run.left - last.right > last.space or not run.text[-1:].isdigit():
        return 0
    return 1 if rise > _RAISED else -(rise < -_RAISED)


def _is_unspaced(run: Run, following: Run) -> bool:
    """Whether a gap only spreads the characters of a script that has no spaces."""
    if run.text.isascii() or run.space < 0 or following.left - run.right > WIDE_GAP * run.size:
        return False
    return bool(UNSPACED.match(run.text[-1:]) and UNSPACED.match(following.text))
