"""Cut a page's characters into runs: stretches of one size on one baseline, with no wide gap.

Lengths are in points, or in ems: multiples of the font's size.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from operator import ne
from statistics import median
from typing import Any

import numpy as np
from pypdfium2 import raw

from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.pdf.characters import Characters
from structsum.corpus.documents.pdf.drawing import Shape
from structsum.corpus.documents.pdf.fonts import Font, fonts_of
from structsum.corpus.documents.pdf.scripts import UNSPACED

_SURE_SPACE, _GUESSED_SPACE = 0.17, 0.03  # ems: a gap that is a space, alone or if PDFium agrees
_SMALLEST_OUTLINE = 2  # points; a smaller size is in the units of a Type 3 font
_TINY = 1e-6  # in the place of 0, to divide by
_WIDEST_WITHIN = 0.6  # of a letter's height: a gap within a run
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
    runs = _runs(characters, _cuts(characters, is_vertical), is_vertical)
    if characters.has_right_to_left:
        _place_spaces(runs, characters)
    elif gaps := set(_filled_gaps(runs, characters)):
        cuts = sorted({*gaps, 0, *(run.stop for run in runs)})
        runs = _runs(characters, cuts, is_vertical)
    _seat_hanging_glyphs(runs, characters)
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
    inked, text_page = characters.inked, characters.text_page
    if characters.has_right_to_left:
        # PDFium has reordered these by a guess. Their places say more, so each glyph is a run.
        return [
            0,
            *(np.flatnonzero(np.diff(characters.sides).any(axis=0)) + 1).tolist(),
            len(inked),
        ]
    lefts, bottoms, rights, tops = characters.sides
    turn = raw.FPDFText_GetCharAngle(characters.pointer, inked[len(inked) // 2])  # clockwise
    starts, ends, lows, highs = (
        (lefts, rights, bottoms, tops),
        (tops, bottoms, lefts, rights),
        (rights, lefts, bottoms, tops),
        (bottoms, tops, lefts, rights),
    )[1 if is_vertical else round(2 * turn / math.pi) % 4]
    heights = (highs - lows)[1:]
    gaps = abs(starts[1:] - ends[:-1]) * (np.diff(starts) != 0)  # a ligature's letters share a box
    is_cut = gaps > _WIDEST_WITHIN * heights
    # Between two objects the type may change, or PDFium may miss a space, as after a link.
    may_be_cut = abs(np.diff(lows)) + abs(np.diff(highs)) >= _SAME_TYPE * heights
    may_be_cut |= (gaps > 0.15 * heights) & (np.diff(characters.indices) == 1)
    doubtful = np.flatnonzero(may_be_cut & ~is_cut)
    before, after = (
        map(calls.object_at, repeat(text_page), characters.indices[doubtful + step].tolist())
        for step in (0, 1)
    )
    is_cut[doubtful] = list(map(ne, before, after))
    return [0, *(np.flatnonzero(is_cut) + 1).tolist(), len(inked)]


def _runs(characters: Characters, cuts: list[int], is_vertical: bool) -> list[Run]:
    spelling, text_page = characters.spelling, characters.text_page
    starts, stops = cuts[:-1], cuts[1:]
    ends = np.array([starts, stops]) - [[0], [1]]
    firsts, lasts = characters.indices[ends].tolist()
    heads, tails = characters.sides[:, ends[0]], characters.sides[:, ends[1]]
    boxes = np.vstack([np.minimum(heads, tails)[:2], np.maximum(heads, tails)[2:]])
    sizes, angles = _sizes_and_angles(text_page, firsts, is_vertical)
    fonts = fonts_of(list(map(calls.object_at, repeat(text_page), firsts)))
    texts = ["".join(spelling[first : last + 1]) for first, last in zip(firsts, lasts, strict=True)]
    places = _along(angles, calls.origins(text_page, firsts), boxes)
    spaces = sizes * [_space_after(last, characters) for last in lasts]
    columns = (texts, *places.tolist(), sizes.tolist(), angles.tolist(), fonts, spaces.tolist())
    runs = list(map(Run, *columns, zip(*boxes.tolist(), strict=True), starts, stops))
    for run in runs:
        if run.font.symbols or not run.text.isprintable() or "  " in run.text:
            run.text = run.font.shown(run.text)
    _mend_ends(runs, lasts, characters)
    return runs


def _mend_ends(runs: list[Run], lasts: list[int], characters: Characters) -> None:
    """Look at the last letter of a run that opens in bold, or ends in an f."""
    text_page = characters.text_page
    bold = [at for at, run in enumerate(runs) if run.font.is_bold]
    fonts = fonts_of([calls.object_at(text_page, lasts[at]) for at in bold])
    for at, font in zip(bold, fonts, strict=True):
        runs[at].font = runs[at].font._replace(is_bold=font.is_bold)
    for run, last in zip(runs, lasts, strict=True):
        # The hook of an f may hang over the space after it.
        is_hooked = run.text[-1:] == "f" and run.angle == 0 and not run.font.is_fixed_width
        if is_hooked and run.space > 0 and characters.ink(last)[2] > run.right - 0.01:
            run.right = min(run.right, calls.origins(text_page, [last]).item(0) + run.size / 3)


def _sizes_and_angles(
    text_page: Any, indices: list[int], is_vertical: bool
) -> tuple[np.ndarray, np.ndarray]:
    """(indices,) twice: the size of each character on the page, and its line's direction."""
    a, b, c, d, _, _ = calls.matrices(text_page, indices)
    nominal = np.fromiter(map(calls.font_size_at, repeat(text_page), indices), float)
    sizes = abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), _TINY)
    turns = np.degrees(np.arctan2(b * nominal, a * nominal)) - 90 * is_vertical
    return np.maximum(sizes, _TINY), np.rint(turns / 15).astype(int) * 15 % 360


def _along(angles: np.ndarray, origins: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(3, runs) each one's left, right and baseline, when it is turned so as to be upright."""
    cos, sin = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    across, up = boxes[::2] * cos, boxes[1::2] * sin
    lefts = np.where(angles == 0, origins[0], across.min(axis=0) + up.min(axis=0))
    return np.array(
        [lefts, across.max(axis=0) + up.max(axis=0), origins[1] * cos - origins[0] * sin]
    )


def _space_after(index: int, characters: Characters) -> float:
    """How many ems wide a gap after a character must be to be a space."""
    spelling = characters.spelling
    index += 1
    while index < len(spelling) and not spelling[index]:  # a mark that has joined its letter
        index += 1
    if index == len(spelling) or spelling[index] != " ":
        return _SURE_SPACE
    return _GUESSED_SPACE if calls.is_generated_at(characters.text_page, index) else -1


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


def _is_vertical(characters: Characters) -> bool:
    """Whether a page is in Chinese or Japanese, and is written downwards."""
    if not characters.has_unspaced:
        return False
    indices = [match.start() for match in UNSPACED.finditer(characters.text)][:200]
    lefts, bottoms, _, _ = calls.loose_boxes(characters.text_page, indices)
    is_downwards = (-np.diff(bottoms) > abs(np.diff(lefts))).sum() > 0.7 * len(indices)
    return is_downwards and abs(raw.FPDFText_GetCharAngle(characters.pointer, indices[0])) < 0.1


def _seat_hanging_glyphs(runs: list[Run], characters: Characters) -> None:
    """Give bitmaps that hang from their origin the baseline and size of the text beside them.

    Old converters draw a formula's figures so, and they would fall out of their sentence.
    """
    outlined = [run for run in runs if run.size >= _SMALLEST_OUTLINE]
    for run in runs if 0 < len(outlined) < len(runs) else ():
        if run.size >= _SMALLEST_OUTLINE or run.angle:
            continue
        _, bottom, _, top = characters.ink(characters.inked[run.start])
        if top > run.baseline + 0.1 or top - bottom < 2 * run.size:
            continue
        beside = [
            each
            for each in outlined
            if abs(each.baseline - bottom) < 0.3 * each.size
            and max(each.left - run.right, run.left - each.right) < 2 * each.size
        ]
        if beside:
            run.baseline, run.size = beside[0].baseline, beside[0].size
            run.space = _SURE_SPACE * run.size


def _measure_bitmap_fonts(runs: list[Run]) -> None:
    """A Type 3 font has units of its own, so its size is told by the width of its letters."""
    odd: dict[float, list[Run]] = {}
    for run in runs:
        if run.size < _SMALLEST_OUTLINE:
            odd.setdefault(run.size, []).append(run)
    for size, group in odd.items():
        width = median((run.right - run.left) / max(1, len(run.text)) for run in group)
        if width > 2 * size:
            for run in group:
                run.space *= round(2 * width) / (size or 1)
                run.size = round(2 * width)
