"""Find the characters of a page that cannot be seen, or are struck out.

Places and colours say which text may be hidden. Only then is the page rendered, with and without
that text: a character that changes no pixel cannot be seen. So a highlighter's stroke, a picture
with holes and white letters on a photograph need no rules of their own.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.pdf.characters import Characters
from structsum.corpus.documents.pdf.drawing import Drawing, Shape
from structsum.corpus.documents.pdf.picture import FAINTEST, Picture, difference
from structsum.corpus.documents.pdf.runs import Run

_SMALLEST = 1.5  # points: smaller type is a speck
_STRIKE = 0.12, 0.5  # ems above the baseline: over an underline, and under the tops of letters
_NEAR = 4 * FAINTEST  # colours that differ by less are worth a look
_WHITE = (255, 255, 255)

_Shapes = dict[int, list[Shape]]  # by the address of a text object, the shapes that touch it


def unseen(
    page: pdfium.PdfPage, drawing: Drawing, characters: Characters, runs: list[Run]
) -> set[int]:
    """The indices of the characters that a person who looks at the page does not read."""
    text = _Text(characters, runs)
    hidden = {index for rule in drawing.rules for index in text.struck_by(rule.box)}
    hidden.update(text.outside(drawing.box))
    if any(run.size >= _SMALLEST for run in runs):
        hidden.update(text.indices(run for run in runs if run.size < _SMALLEST))
    shapes = text.shapes_by_owner(drawing.areas)
    recognized = _recognized(drawing, shapes)
    hidden.update(_without_ink(page, drawing, text, shapes, recognized))
    hidden.update(_changing_nothing(page, drawing, text, shapes, recognized))
    return hidden


def _without_ink(
    page: pdfium.PdfPage, drawing: Drawing, text: "_Text", shapes: _Shapes, recognized: set[int]
) -> list[int]:
    """OCR is as visible as the picture of its words, unless it was saved without its scan."""
    if len(recognized) == len(drawing.ranks) and not drawing.has_pictures:
        return []
    unscanned = {each for each in recognized if each not in shapes or shapes[each][-1].is_path}
    bands = {index: text.band(index) for index in text.drawn_by(unscanned)}
    picture = Picture(page, drawing.box, list(bands.values())) if bands else None
    return [index for index, band in bands.items() if picture and picture.is_blank(band)]


def _changing_nothing(
    page: pdfium.PdfPage, drawing: Drawing, text: "_Text", shapes: _Shapes, recognized: set[int]
) -> list[int]:
    """The characters without which the page looks the same. It is left without them."""
    pale_colours = set(filter(_is_pale, set(drawing.colours.values())))
    pale = {each for each, colour in drawing.colours.items() if colour in pale_colours}
    covered = {each for each in shapes if shapes[each][-1].rank > drawing.ranks[each]}
    blending = {each for each in shapes if _may_blend(drawing.colours[each], shapes[each])}
    doubtful = (pale | covered | blending | drawing.clipped_or_optional()) - recognized
    # A font that this machine lacks changes no pixel either, so its letters need better grounds.
    grounded = set(text.drawn_by(doubtful & (covered | (pale - set(shapes)))))
    indices = (
        index for index in text.drawn_by(doubtful) if index in grounded or text.has_glyph(index)
    )
    cores = {index: text.core(index) for index in indices}
    if not cores:
        return []
    whole = Picture(page, drawing.box, list(cores.values()))
    for each in doubtful:
        raw.FPDFPageObj_SetIsActive(calls.typed(each), False)
    without = Picture(page, drawing.box, list(cores.values()))
    return [index for index, core in cores.items() if whole.is_same(without, core)]


def _recognized(drawing: Drawing, shapes: _Shapes) -> set[int]:
    """The text objects that hold what OCR found, and are not meant to be seen themselves."""
    invisible = drawing.invisible()
    if not drawing.is_picture:
        return invisible
    # Some programs put the text behind the scan, in plain black.
    behind = {
        each
        for each in shapes
        if any(shape.is_picture and shape.rank > drawing.ranks[each] for shape in shapes[each])
    }
    return invisible | behind if len(behind) > 0.8 * len(drawing.ranks) else invisible


def _is_pale(colour: calls.Colour) -> bool:
    return colour[3] < _NEAR or difference(colour, _WHITE) < _NEAR


def _may_blend(colour: calls.Colour, shapes: list[Shape]) -> bool:
    return any(not each.is_path or difference(colour[:3], each.colour) < _NEAR for each in shapes)


class _Text:
    """A page's characters, to be found by their places and by the objects that draw them."""

    def __init__(self, characters: Characters, runs: list[Run]) -> None:
        self._characters = characters
        self._upwards = sorted(runs, key=lambda run: run.box[1])
        self._bottoms = [run.box[1] for run in self._upwards]
        self._is_upright = not any(run.angle for run in runs)
        self._tallest = max([run.box[3] - run.box[1] for run in runs])

    @cached_property
    def _all_owners(self) -> list[int]:
        """The text object of each character. Most pages never need them."""
        characters = self._characters
        return list(map(calls.object_at, repeat(characters.text_page), characters.inked))

    def indices(self, runs: Iterable[Run]) -> list[int]:
        return [at for run in runs for at in self._characters.inked[run.start : run.stop]]

    def drawn_by(self, owners: set[int]) -> list[int]:
        if not owners:
            return []
        return list(compress(self._characters.inked, map(owners.__contains__, self._all_owners)))

    def shapes_by_owner(self, shapes: list[Shape]) -> _Shapes:
        """By the address of a text object, the shapes that touch it, from the lowest up."""
        touching: _Shapes = {}
        for shape in shapes:
            for run in self._touching(shape.box):
                for owner in set(self._all_owners[run.start : run.stop]):
                    touching.setdefault(owner, []).append(shape)
        return touching

    def outside(self, page: calls.Box) -> Iterator[int]:
        lefts, bottoms, rights, tops = self._characters.sides
        for run in self._upwards:
            left, bottom, right, top = run.box
            if left < page[0] or bottom < page[1] or right > page[2] or top > page[3]:
                for at in range(run.start, run.stop):
                    x, y = (lefts[at] + rights[at]) / 2, (bottoms[at] + tops[at]) / 2
                    if not (page[0] <= x <= page[2] and page[1] <= y <= page[3]):
                        yield self._characters.inked[at]

    def struck_by(self, rule: calls.Box) -> list[int]:
        """A stroke is as long as the words that it strikes. A chart's grid line goes on."""
        along = int(rule[2] - rule[0] < rule[3] - rule[1])  # the axis that it runs along
        if along and self._is_upright:
            return []
        start, stop = rule[along::2]
        middle = sum(rule[1 - along :: 2]) / 2
        heights = {90: -middle, 270: middle} if along else {0: middle, 180: -middle}
        lows, highs = self._characters.sides[along::2]
        struck = [
            at
            for run in self._touching(rule)
            if run.angle in heights
            and _STRIKE[0] < (heights[run.angle] - run.baseline) / run.size < _STRIKE[1]
            for at in range(run.start, run.stop)
            if start < (lows[at] + highs[at]) / 2 < stop
        ]
        is_stroke = sum(highs[at] - lows[at] for at in struck) > 0.55 * (stop - start)
        return [self._characters.inked[at] for at in struck] if is_stroke else []

    def has_glyph(self, index: int) -> bool:
        return self._characters.has_glyph(index)

    def band(self, index: int) -> calls.Box:
        """The middle of a character's line, about it. OCR does not place a letter exactly."""
        at = bisect_left(self._characters.inked, index)
        left, bottom, right, top = self._characters.sides[:, at].tolist()
        return left, bottom + (top - bottom) / 4, right, top - (top - bottom) / 4

    def core(self, index: int) -> calls.Box:
        """Where a character must show to be read. The tips of letters may stick out of a box."""
        left, bottom, right, top = self._characters.ink(index)
        character = self._characters.text[index]
        tip = (top - bottom) / 4 if character.isalnum() and character < "\u0590" else 0
        return left, bottom + tip, right, top - tip

    def _touching(self, box: calls.Box) -> list[Run]:
        left, bottom, right, top = box
        first = bisect_left(self._bottoms, bottom - self._tallest)
        near = self._upwards[first : bisect_left(self._bottoms, top)]
        return [
            run for run in near if run.box[3] > bottom and left < run.box[2] and run.box[0] < right
        ]
