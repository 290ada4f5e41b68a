"""Leave out what stands around the content: running lines, page and line numbers, watermarks."""

import re
from collections import Counter
from itertools import pairwise

from structsum.corpus.documents.pdf.calls import Box
from structsum.corpus.documents.pdf.lines import Line
from structsum.corpus.documents.pdf.runs import Run
from structsum.corpus.documents.pdf.wording import has_stop

_ROWS_AT_AN_EDGE = 3
_LINES_IN_A_HEADER = 3  # side by side
_PAGE_NUMBER = re.compile(
    r"[-–—(\[| ]*(?:(?:page|seite|página|pagina|p\.) ?)?(?:\d{1,5}|[ivx]{1,5})"
    r"(?: ?(?:of|von|de|sur|di|/) ?\d+)?[-–—)\]| ]*",
    re.IGNORECASE,
)
_MARGIN = 50  # points from the edge of the page, within which turned text is a stamp
_FEWEST_LINE_NUMBERS = 4


def by_direction(runs: list[Run], page: Box) -> list[list[Run]]:
    """The runs of each direction, the main one first, without watermarks and stamps.

    A watermark runs aslant, and a stamp runs up the margin. A table that is turned stays.
    """
    groups: dict[int, list[Run]] = {run.angle: [] for run in runs if run.text}
    for run in runs:
        groups.get(run.angle, []).append(run)
    if len(groups) <= 1:
        return list(groups.values())
    main, *others = sorted(groups.values(), key=lambda each: -sum(len(run.text) for run in each))
    square = [each for each in others if (each[0].angle - main[0].angle) % 90 == 0]
    if main[0].angle % 90 and (upright := [each for each in others if each[0].angle % 90 == 0]):
        return upright  # the watermark has more letters than its page
    return [main, *(each for each in square if not _is_stamp(each, page))]


def without_watermarks(runs: list[Run]) -> list[Run]:
    """Leave out large type that lies across smaller type."""
    usual = min(run.size for run in runs)
    marks: set[Run] = set()
    for mark in (run for run in runs if run.size > 2.5 * usual and len(run.text) > 2):
        marks.update(
            mark
            for run in runs
            if 2.5 * run.size < mark.size
            and run.text
            and 0 < run.baseline + run.size / 3 - mark.baseline < 0.65 * mark.size
            and min(run.right, mark.right) - max(run.left, mark.left) > 2 * run.size
        )
    return [run for run in runs if run not in marks] if marks else runs


def without_line_numbers(runs: list[Run]) -> list[Run]:
    """Leave out numbers that count the lines in a margin, as in a draft or a court's filing."""
    numbers = [run for run in runs if len(run.text) < 5 and run.text.isdecimal()]
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return runs
    words = [run for run in runs if not run.text.isdecimal()]
    left = min((run.left for run in words if len(run.text) > 2), default=0)
    right = max((run.right for run in words if len(run.text) > 2), default=0)
    for margin in (
        [each for each in numbers if each.right < left],
        [each for each in numbers if each.left > right],
    ):
        if _count_lines(sorted(margin, key=lambda run: -run.baseline), words):
            runs = [run for run in runs if run not in margin]
    return runs


def without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Leave out page numbers, and lines that recur in one place at the top or foot of pages."""
    edges = [_edges(page) for page in pages]
    places: dict[tuple[str, int], set[int]] = {}  # by a line's wording and height, its pages
    for number, edge in enumerate(edges):
        for line in edge:
            places.setdefault(_place(line), set()).add(number)
    enough = 2 if len(pages) < 8 else 3  # odd and even pages may differ

    def recurs(line: Line) -> bool:
        wording, height = _place(line)
        return (
            len(set().union(*(places.get((wording, height + step), ()) for step in (-1, 0, 1))))
            >= enough
        )

    sizes: Counter[int] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size)] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    kept = []
    for page, edge in zip(pages, edges, strict=True):
        # Large type that recurs is the heading of a slide or a chapter: "Chapter 2".
        heading = max([1.25 * usual, *(line.size for line in page)])
        running = {line for line in edge if line.size < heading and recurs(line)}
        for row in [line.beside for line in page[:1] + page[-1:] if line in edge]:
            numbers = [line for line in row if _is_page_number(line, len(pages))]
            if len(row) <= _LINES_IN_A_HEADER and len(numbers) == 1:
                # The name of a short chapter does not recur, but stands beside the page's number.
                names = [line for line in row if line.size < heading and not has_stop(line.text)]
                if recurs(numbers[0]):
                    running.update(numbers, names)
                elif _is_set_apart(numbers[0], page):
                    running.update(numbers)
        kept.append([line for line in page if line not in running])
    return kept if any(kept) else pages


def _is_stamp(runs: list[Run], page: Box) -> bool:
    """Whether turned text is all in the margin that it runs along."""
    side = 0 if runs[0].angle % 180 else 1
    low, high = page[side] + _MARGIN, page[side + 2] - _MARGIN
    return all(run.box[side] < low or run.box[side + 2] > high for run in runs)


def _count_lines(numbers: list[Run], words: list[Run]) -> bool:
    """Whether numbers, from the top down, count lines, and not items or a table's rows."""
    steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(numbers))
    if len(numbers) < _FEWEST_LINE_NUMBERS or max(steps.values()) < 0.75 * (len(numbers) - 1):
        return False
    step = max(steps, key=steps.__getitem__)
    firsts: dict[int, Run] = {}  # of each row beside the numbers
    for run in sorted(words, key=lambda run: run.left):
        if numbers[-1].baseline - 2 < run.baseline < numbers[0].baseline + 2:
            firsts.setdefault(round(run.baseline / 4), run)
    if step != 1:
        return step in (2, 3, 4, 5, 10) and 0.7 < len(firsts) / (step * (len(numbers) - 1)) < 1.5
    # Each line has a number, also where a sentence runs on to it. Some paper is numbered in print.
    numbered = {round(run.baseline / 4) for run in numbers}
    runs_on = sum(run.text[:1].islower() for row, run in firsts.items() if row in numbered)
    is_printed = numbers[0].text == "1" and len(numbers) in (25, 28) and not numbered >= set(firsts)
    return (
        runs_on >= len(numbers) / 6 or is_printed or len(numbered - set(firsts)) > len(numbers) / 4
    )


def _place(line: Line) -> tuple[str, int]:
    """A page's number changes. So may a sentence's figures, and then it is another sentence."""
    wording = line.text if line.text.endswith(".") else re.sub(r"[\d\s]+", "", line.text)
    return wording, round(line.baseline / 3)


def _is_set_apart(line: Line, page: list[Line]) -> bool:
    others = (each for each in page if each.beside is not line.beside)
    return all(abs(each.baseline - line.baseline) > 2 * line.size for each in others)


def _is_page_number(line: Line, pages: int) -> bool:
    is_year = pages == 1 and re.fullmatch(r"(?:19|20)\d\d", line.text)
    return bool(_PAGE_NUMBER.fullmatch(line.text)) and not is_year


def _edges(page: list[Line]) -> list[Line]:
    """The lines of the few rows at the top and the foot that are set off by a gap, or are short."""
    rows = list({id(line.beside): line.beside for line in page}.values())
    gaps = [
        at
        for at, (above, below) in enumerate(pairwise(rows), 1)
        if above[0].baseline - below[0].baseline > 1.5 * min(above[0].size, below[0].size)
    ]
    widest = max((len(line.text) for line in page), default=0)
    for row, gap in zip(rows[:1] + rows[-1:], (1, len(rows) - 1), strict=False):
        if all(len(each.text) < widest / 2 and not has_stop(each.text) for each in row):
            gaps.append(gap)
    top = max((at for at in gaps if at <= _ROWS_AT_AN_EDGE), default=0)
    foot = min((at for at in gaps if at >= len(rows) - _ROWS_AT_AN_EDGE), default=len(rows))
    return [line for row in rows[:top] + rows[max(top, foot) :] for line in row]
