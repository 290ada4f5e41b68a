"""Cut a page's characters into runs: stretches of one size on one baseline, with no wide gap.

Lengths are in points, or in ems: multiples of the font's size.
"""

import cmath
import ctypes
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np
from pypdfium2 import raw

from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.pdf.characters import Characters
from structsum.corpus.documents.pdf.drawing import Shape
from structsum.corpus.documents.pdf.fonts import Font, Fonts
from structsum.corpus.documents.pdf.scripts import UNSPACED

_SURE_SPACE, _GUESSED_SPACE = 0.17, 0.03  # ems: a gap that is a space, alone or if PDFium agrees
_SAME_TYPE = 0.07  # of its height: how much a letter's box may differ from the last in one font


@dataclass(slots=True, eq=False)
class Run:
    """Its places are measured along its own direction, and upwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int  # in degrees, to the nearest 15
    font: Font
    space: float  # a gap after it that is wider than this is a space
    box: calls.Box  # on the page
    start: int  # its characters are `Characters.inked[start:stop]`
    stop: int
    wall: float = -math.inf  # the nearest of a table's vertical rules to its left


def runs_of(characters: Characters) -> list[Run]:
    """The runs of a page, in PDFium's order."""
    if not characters.inked:
        return []
    is_vertical = _is_vertical(characters)
    runs = list(_runs(characters, _cuts(characters, is_vertical), is_vertical))
    if characters.has_right_to_left:
        _place_spaces(runs, characters)
    elif gaps := set(_filled_gaps(runs, characters)):
        cuts = sorted({*gaps, 0, *(run.stop for run in runs)})
        runs = list(_runs(characters, cuts, is_vertical))
    _measure_bitmap_fonts(runs)
    return runs


def blanks_for(
    hidden: set[int], runs: list[Run], characters: Characters, page: calls.Box
) -> Iterator[Run]:
    """Runs with no text in the places of hidden words, so that their line does not fall apart."""
    for run in runs:
        is_on_page = page[0] <= run.box[0] and run.box[2] <= page[2]
        if is_on_page and not hidden.isdisjoint(characters.inked[run.start : run.stop]):
            yield replace(run, text="")


def set_walls(runs: list[Run], rules: list[Shape]) -> None:
    """Tell each upright run of the vertical rule that parts it from the cell before."""
    upwards = sorted((run for run in runs if run.angle == 0), key=lambda run: run.baseline)
    heights = [run.baseline for run in upwards]
    for left, bottom, right, top in (rule.box for rule in rules):
        if top - bottom > right - left:
            for run in upwards[bisect_left(heights, bottom) : bisect_left(heights, top)]:
                if run.wall < left < run.left and top > run.baseline + 0.6 * run.size:
                    run.wall = (left + right) / 2


def _cuts(characters: Characters, is_vertical: bool) -> list[int]:
    """The places in `inked` at which a run starts, and its length."""
    lefts, bottoms, rights, tops = characters.sides
    if characters.has_right_to_left:
        # PDFium has reordered these by a guess. Their places say more, so each glyph is a run.
        is_cut = np.diff(characters.sides).any(axis=0)
    else:
        middle = characters.inked[len(lefts) // 2]
        turn = raw.FPDFText_GetCharAngle(characters.pointer, middle)  # clockwise, in radians
        starts, ends, lows, highs = (
            (lefts, rights, bottoms, tops),
            (tops, bottoms, lefts, rights),
            (rights, lefts, bottoms, tops),
            (bottoms, tops, lefts, rights),
        )[1 if is_vertical else round(2 * turn / math.pi) % 4]
        heights = (highs - lows)[1:]
        gaps = abs(starts[1:] - ends[:-1]) * (np.diff(starts) != 0)  # a ligature's share one box
        # PDFium misses some spaces, as after a link, so a gap within its words needs a look too.
        is_cut = gaps > np.where(np.diff(characters.inked) == 1, 0.15, 0.6) * heights
        is_cut |= np.hypot(np.diff(lows), np.diff(highs)) >= _SAME_TYPE * heights
    return [0, *(np.flatnonzero(is_cut) + 1).tolist(), len(lefts)]


def _runs(characters: Characters, cuts: list[int], is_vertical: bool) -> Iterator[Run]:
    inked, spelling, text_page = characters.inked, characters.spelling, characters.text_page
    heads, tails = characters.sides[:, cuts[:-1]], characters.sides[:, np.array(cuts[1:]) - 1]
    boxes = zip(
        *np.minimum(heads, tails)[:2].tolist(), *np.maximum(heads, tails)[2:].tolist(), strict=True
    )
    font_at = Fonts(text_page).at
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    to_matrix, to_x, to_y = map(ctypes.byref, (matrix, x, y))
    for (start, stop), box in zip(pairwise(cuts), boxes, strict=True):
        first, last = inked[start], inked[stop - 1]
        font = font_at(first)
        if font.is_bold and not font.symbols:  # perhaps only its first words are
            font = font._replace(is_bold=font_at(last).is_bold)
        calls.matrix_at(text_page, first, to_matrix)
        calls.origin_at(text_page, first, to_x, to_y)
        nominal, a, b = calls.font_size_at(text_page, first), matrix.a, matrix.b
        if b == 0 and a * nominal > 0 and not is_vertical:
            size, angle = abs(nominal * matrix.d), 0
            left, right, baseline = x.value, box[2], y.value
        else:
            size = abs(nominal * (a * matrix.d - b * matrix.c)) / (math.hypot(a, b) or 1)
            turn = -90 if is_vertical else math.degrees(math.atan2(b * nominal, a * nominal))
            angle = round(turn / 15) * 15 % 360
            left, right, baseline = _along(angle, complex(x.value, y.value), box)
        text = "".join(spelling[first : last + 1])
        if text[-1:] == "f" and angle == 0 and characters.ink(last)[2] > right - 0.01:
            calls.origin_at(text_page, last, to_x, to_y)  # its hook hangs over the space after it
            right = min(right, x.value + size / 3) if not font.is_fixed_width else right
        if font.symbols or not text.isprintable() or "  " in text:
            text = font.shown(text)
        after = "".join(spelling[last + 1 : last + 4])[:1]  # marks that joined it have no spelling
        if after == " ":
            space = (
                _GUESSED_SPACE * size
                if calls.is_generated_at(text_page, spelling.index(" ", last))
                else -size
            )
        elif after.strip() and calls.object_at(text_page, last) == calls.object_at(
            text_page, last + 1
        ):
            space = 2 * _SURE_SPACE * size  # the letters of one object may be spaced out
        else:
            space = _SURE_SPACE * size
        yield Run(text, left, right, baseline, size or 1, angle, font, space, box, start, stop)


def _filled_gaps(runs: list[Run], characters: Characters) -> Iterator[int]:
    """The places in `inked` of the gaps within runs in which a letter is drawn out of its turn."""
    lefts, _, rights, _ = characters.sides
    upwards = sorted([run for run in runs if run.angle == 0], key=lambda run: run.baseline)
    heights = [run.baseline for run in upwards]
    for letter in [run for run in upwards if run.right - run.left < run.size]:
        x, y = (letter.left + letter.right) / 2, letter.baseline
        low, high = bisect_left(heights, y - letter.size), bisect_left(heights, y + letter.size / 2)
        for run in upwards[low:high]:
            if run.left < x < run.right and run is not letter and y - run.baseline < 0.6 * run.size:
                at = bisect_left(lefts, x, run.start + 1, run.stop)
                if at < run.stop and rights[at - 1] < x:
                    yield at


def _place_spaces(runs: list[Run], characters: Characters) -> None:
    """Find the space to the right of each run by its place, where PDFium's order does not say."""
    spaces = [
        at
        for at, character in enumerate(characters.text)
        if character == " " and not calls.is_generated_at(characters.text_page, at)
    ]
    lefts, bottoms, _, tops = calls.loose_boxes(characters.text_page, spaces).tolist()
    places = sorted(zip(lefts, bottoms, tops, strict=True))
    for run in runs:
        low, high = (run.left + run.right) / 2, run.right + 0.05 * run.size
        near = places[bisect_left(places, (low,)) : bisect_left(places, (high,))]
        has_space = any(bottom < run.baseline + run.size / 4 < top for _, bottom, top in near)
        run.space = -run.size if has_space else _SURE_SPACE * run.size


def _along(angle: int, origin: complex, box: calls.Box) -> tuple[float, float, float]:
    """A run's left, right and baseline, when the page is turned so that it is upright."""
    turn = cmath.rect(1, -math.radians(angle))
    reach = [(complex(x, y) * turn).real for x in box[::2] for y in box[1::2]]
    return min(reach), max(reach), (origin * turn).imag


def _is_vertical(characters: Characters) -> bool:
    """Whether a page is in Chinese or Japanese, and is written downwards."""
    if characters.text.isascii() or not UNSPACED.search(characters.text):
        return False
    indices = [match.start() for match in UNSPACED.finditer(characters.text)][:200]
    lefts, bottoms, _, _ = calls.loose_boxes(characters.text_page, indices)
    is_downwards = (-np.diff(bottoms) > abs(np.diff(lefts))).sum() > 0.7 * len(indices)
    return is_downwards and abs(raw.FPDFText_GetCharAngle(characters.pointer, indices[0])) < 0.1


def _measure_bitmap_fonts(runs: list[Run]) -> None:
    """A Type 3 font has units of its own, so its size is told by the width of its letters."""
    odd: dict[float, list[Run]] = {}
    for run in runs:
        if run.size < 2:
            odd.setdefault(run.size, []).append(run)
    for size, group in odd.items():
        width = median((run.right - run.left) / max(1, len(run.text)) for run in group)
        if width > 2 * size:
            for run in group:
                run.space *= round(2 * width) / (size or 1)
                run.size = round(2 * width)
