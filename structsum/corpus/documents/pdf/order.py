"""Put the paragraphs of a page in reading order, with a table's values in rows."""

from functools import partial
from itertools import groupby, pairwise

from structsum.core.blocks import TABLE
from structsum.corpus.documents.pdf.paragraphs import Paragraph
from structsum.corpus.documents.pdf.wording import CAPTION, ITEM, has_stop

_LONG_GAP = 6  # ems
_MOST_TO_SORT = 400  # paragraphs: a page with more is a map or a chart, and each pair is compared


def in_reading_order(drawn: list[Paragraph]) -> list[Paragraph]:
    """A paragraph comes after those above it and those to its left.

    That leaves a choice, as between the next row and the next column. The order of drawing makes
    it, unless the page is drawn across its columns or jumps about; then columns come first.

    Args:
        drawn: In the order in which they are drawn.
    """
    drawn = _with_rows(drawn)
    if len(drawn) > _MOST_TO_SORT:
        return drawn
    later: dict[Paragraph, list[Paragraph]] = {each: [] for each in drawn}
    waits_for = dict.fromkeys(drawn, 0)
    for at, one in enumerate(drawn):
        left, right, top, bottom = one.left, one.right, one.top, one.bottom
        for other in drawn[at + 1 :]:
            if left < other.right and other.left < right:
                first, second = (one, other) if top >= other.top else (other, one)
            elif bottom < other.top and other.bottom < top:
                first, second = (one, other) if left < other.left else (other, one)
            else:
                continue
            later[first].append(second)
            waits_for[second] += 1
    drawn_next = {} if _is_drawn_across(drawn) else dict(pairwise(drawn))
    ordered: list[Paragraph] = []
    choice: Paragraph | None = drawn[0] if drawn else None
    while waits_for:
        if choice is None or waits_for.get(choice) != 0:
            fewest = min(waits_for.values())  # 0, unless paragraphs lie across one another
            choice = _first([each for each in waits_for if waits_for[each] == fewest], ordered)
        ordered.append(choice)
        del waits_for[choice]
        for each in later[choice]:
            if each in waits_for:
                waits_for[each] -= 1
        choice = drawn_next.get(choice)
    return ordered


def _is_drawn_across(drawn: list[Paragraph]) -> bool:
    """Whether most paragraphs have lines of others drawn between their own."""
    ranks = sorted(line.rank for each in drawn for line in each.lines)
    places = {rank: place for place, rank in enumerate(ranks)}
    steps = [
        places[below.rank] - places[line.rank]
        for each in drawn
        for line, below in pairwise(each.lines)
    ]
    return 2 * steps.count(1) < len(steps)


def _first(free: list[Paragraph], ordered: list[Paragraph]) -> Paragraph:
    """The one that goes on down its column, or the highest if the column has a long gap."""
    leftmost = min(free, key=lambda each: each.left)
    if ordered and ordered[-1].bottom - leftmost.top < _LONG_GAP * leftmost.size:
        return leftmost
    return max(free, key=lambda each: each.top)


def _with_rows(drawn: list[Paragraph]) -> list[Paragraph]:
    """Join the values that are drawn side by side. A cell of prose stays a paragraph."""
    rows: list[list[Paragraph]] = []
    for each in drawn:
        if rows and _is_beside(rows[-1][-1], each):
            rows[-1].append(each)
        else:
            rows.append([each])
    joined: list[Paragraph] = []
    for row in rows:
        for are_values, group in groupby(row, partial(_is_value, row=row)):
            cells = list(group)
            joined += [_row(cells)] if are_values else cells
    return joined


def _is_beside(one: Paragraph, other: Paragraph) -> bool:
    is_level = one.bottom < other.top and other.bottom < one.top
    return is_level and one.right <= other.left


def _is_value(cell: Paragraph, row: list[Paragraph]) -> bool:
    if len(row) == 1 or ITEM.match(cell.text) or CAPTION.match(cell.text):
        return False
    is_entry = len(cell.lines) == 1 and not has_stop(cell.text) and row[-1].text.isdecimal()
    return is_entry or not cell.is_prose


def _row(cells: list[Paragraph]) -> Paragraph:
    row = cells[0]
    row.kind, row.text = TABLE, " | ".join([cell.text for cell in cells])
    row.right = cells[-1].right
    row.top, row.bottom = max(cell.top for cell in cells), min(cell.bottom for cell in cells)
    return row
