"""Join the lines of a page into paragraphs: each with the line below it, if it wraps onto that."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import attrgetter
from statistics import median

from structsum.core.blocks import PARAGRAPH
from structsum.corpus.documents.pdf.hyphens import joined
from structsum.corpus.documents.pdf.lines import Line
from structsum.corpus.documents.pdf.scripts import UNSPACED
from structsum.corpus.documents.pdf.wording import (
    CAPTION,
    ITEM,
    LEADER,
    RAISED,
    SECTION,
    has_stop,
    is_prose,
)

SMALL, LARGE = 0.93, 1.07  # of a size: what is between them is the same size

_FARTHEST = 3  # ems from one line to the next of a paragraph
_RUNNING_LINE = 20  # characters: a shorter line that is drawn by itself is a cell or a label
_left, _right = attrgetter("left"), attrgetter("right")
_MARKED_NOTE = re.compile(rf"[{RAISED}∗*†‡]|\d{{1,2}}[A-Z][a-z]")


@dataclass(slots=True, eq=False)
class Paragraph:
    """Lines that are read as one, on one page and in one column."""

    lines: list[Line]
    text: str
    page: int  # from 1
    size: float
    left: float
    right: float
    top: float
    bottom: float
    is_prose: bool
    is_full: bool  # its last line reaches the margin
    kind: str = PARAGRAPH
    level: int | None = None

    @property
    def is_bold(self) -> bool:
        return all(line.font.is_bold for line in self.lines)


def lines_below(page: list[Line]) -> dict[Line, Line]:
    """For each line, the next one down in its column. The page's lines come from the top down."""
    below: dict[Line, Line] = {}
    above: dict[Line, Line] = {}
    for at, line in enumerate(page):
        for index in range(at + 1, len(page)):
            other = page[index]
            step = line.baseline - other.baseline
            if step > _FARTHEST * line.size:
                break
            if step > line.size / 2 and other.left < line.right and line.left < other.right:
                rival = above.get(other)  # a line that is further up, or beside this one
                if rival is None or rival.baseline - line.baseline > line.size / 2:
                    below.pop(rival, None)  # type: ignore[arg-type]
                    below[line], above[other] = other, line
                break
    return below


def usual_leading(pages: Iterable[dict[Line, Line]]) -> float:
    """The usual distance from one line of a paragraph to the next, in ems."""
    steps = [
        (line.baseline - following.baseline) / line.size
        for below in pages
        for line, following in islice(below.items(), 40)
        if line.size == following.size and len(line.text) > _RUNNING_LINE
        if not has_stop(line.text)
        and not following.text[0].isupper()
        and not ITEM.match(following.text)
    ]
    return median(steps or [1.2])


def paragraphs_of(
    page: list[Line], below: dict[Line, Line], number: int, leading: float
) -> list[Paragraph]:
    """The paragraphs of a page, in the order in which they are drawn."""
    drawn = sorted(page, key=lambda line: line.rank)
    drawn_next = dict(pairwise(drawn))
    lower = set(below.values())
    paragraphs = []
    for head in (line for line in page if line not in lower):
        column = [head]
        while column[-1] in below:
            column.append(below[column[-1]])
        start = 0
        for at, line in enumerate(column):
            following = column[at + 1] if at + 1 < len(column) else None
            if following and _runs_on(line, following, leading):
                continue
            is_full = _is_full(line, following, column[max(0, at - 4) : at + 5])
            if (
                following
                and _wraps(column[start], line, following, leading, is_full)
                and (drawn_next.get(line) is following or not _are_cells(line, following))
            ):
                continue
            paragraphs.append(_paragraph(column[start : at + 1], number, is_full))
            start = at + 1
    return sorted(paragraphs, key=lambda each: each.lines[0].rank)


def _is_next(line: Line, following: Line, farthest: float) -> bool:
    """Whether a line is in the same type as the one above it, and within so many ems of it."""
    small, em = sorted((line.size, following.size))
    has_code = line.font.is_fixed_width != following.font.is_fixed_width and not has_stop(line.text)
    is_same_size = small > (0.8 if has_code else SMALL) * em
    return line.baseline - following.baseline < farthest * em and is_same_size


def _runs_on(line: Line, following: Line, leading: float) -> bool:
    """Whether a line plainly stops in mid-sentence, as most do."""
    opening = following.text[:2]
    return (
        opening.islower()
        and opening.isalpha()
        and len(line.text) > _RUNNING_LINE
        and (line.text[-1].isalpha() or line.text[-1] in "-,)")
        and not ITEM.match(following.text)
        and line.baseline - following.baseline < 1.3 * leading * line.size
        and 0.87 < line.size / following.size < 1.15  # OCR guesses each line's size anew
    )


def _is_full(line: Line, following: Line | None, nearby: list[Line]) -> bool:
    """Whether the next word would not have fitted on a line."""
    em = line.size
    margin = max([each.right for each in nearby if each.left < line.left + 4 * em])
    word = following.text.split(maxsplit=1)[0] if following else "average"
    return margin - line.right < ((1 if UNSPACED.match(word) else len(word)) + 4) * em * 0.6


def _wraps(first: Line, line: Line, following: Line, leading: float, is_full: bool) -> bool:
    """Whether a paragraph that opens with `first` goes on from one line to the next."""
    stops, em = has_stop(line.text), line.size
    if not _is_next(line, following, (1.15 if stops else 1.3) * leading):
        return False
    if LEADER.search(line.text[-20:]):
        return False
    if line.text[-1] in "-\xad" and line.text[-2:-1].isalpha():
        return True
    if item := ITEM.match(following.text):
        is_listed = ITEM.match(first.text) and following.left < first.left + em / 2
        if stops or not is_full or is_listed or (item["bullet"] or "-")[0] not in "-–*\ufffd":
            return False
    if following.text[0].islower() and not stops:
        return True
    if line.font.is_bold != following.font.is_bold and (stops or first.font.is_bold):
        return False
    if _MARKED_NOTE.match(following.text) and (stops or _MARKED_NOTE.match(first.text)):
        return False
    if line is first and _is_numbered_heading(line.text) and not following.font.is_bold:
        return False
    if stops and (not is_full or (CAPTION.match(following.text) and line.text[-1] == ".")):
        return False
    is_hanging = line is first and (ITEM.match(line.text) or _MARKED_NOTE.match(line.text))
    if (
        stops and not is_hanging
    ):  # an indent opens a paragraph, and so does the end of a hanging one
        is_outdented = line is not first and following.left < line.left - em / 2
        return following.left < line.left + em / 2 and not is_outdented
    is_centred = abs(line.left + line.right - following.left - following.right) < em
    return is_full or (is_centred and line.font.is_bold and len(line.text) > _RUNNING_LINE)


def _is_numbered_heading(text: str) -> bool:
    number = SECTION.match(text)
    return bool(number and "." in number[1]) and len(text) < 60 and not is_prose(text)


def _are_cells(line: Line, following: Line) -> bool:
    """Whether two lines, with others drawn between them, are in different rows of a table."""
    if len(following.beside) == len(line.beside) == 1:
        return False
    if len(line.text) <= _RUNNING_LINE or has_stop(line.text):
        return True
    values = (each.text for each in following.beside if len(each.text) <= _RUNNING_LINE)
    has_value = any(not value[0].islower() and not has_stop(value) for value in values)
    return has_value and not following.text[0].islower()


def _paragraph(lines: list[Line], page: int, is_full: bool) -> Paragraph:
    text = joined([line.text for line in lines])
    size = lines[0].size if len(lines) == 1 else max(lines, key=lambda line: len(line.text)).size
    left, right = min(map(_left, lines)), max(map(_right, lines))
    top, bottom = lines[0].baseline + 0.6 * size, lines[-1].baseline
    return Paragraph(lines, text, page, size, left, right, top, bottom, is_prose(text), is_full)
