"""Make prose of the lines on printed pages.

Running headers and footers, page numbers, the title block, the bibliography, footnotes, captions
and tables are left out. The other lines are joined into paragraphs, across columns and pages.
Lengths are in points, or in ems: multiples of the font's size.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from structsum.corpus.documents.bibliography import bibliography
from structsum.corpus.file_range import Record

LINE_END_HYPHEN = "\x02"  # as PDFium marks one

_SMALL, _LARGE = 0.93, 1.07  # of the body's size: footnotes are below, headings above
_LINES_AT_AN_EDGE = 3
_LONGEST_HEADING = 120  # characters
_WORDS_OF_PROSE = 12  # the fewest that tell a paragraph from an address or a table's row

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*", re.I)
_FIRST_HEADING = re.compile(r"(?:[1I]\.? )?(?:abstract|introduction)(?:$|\s*[.:—–]\s*)", re.I)
_SUBSECTION = re.compile(r"\d+(?:\.\d+)+\.? [A-Z][a-z]*(?: \w{1,4})*,? [A-Z]")
_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)|Table|FIG(?:URE|\.)|TABLE) ?[\dIVX]+(?:\.\d+)?(?:[:.]? [A-Z]|:|\.?$)"
)
_ITEM = re.compile(r"[•◦▪●■] ?|[-–*] |\(?(?:\d{1,2}|[a-z])[.)] ")
_ENDS_SENTENCE = re.compile(r"[.!?:。！？؟।][\"'”’»)\]]*$|[^\W\d][.!?]\d{1,2}$")
_RUNS_ON = re.compile(rf"(?:\S+ ){{5}}[a-z]+[,{LINE_END_HYPHEN}-]?$")  # ends in lower case
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]")  # Thai, Chinese, Japanese
_WORD = re.compile(r"[^\W\d_]+")
_BROKEN_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]*){LINE_END_HYPHEN} ?(?=([^\W\d_]*))")


class Line(NamedTuple):
    """A line of type. Its places are measured along its own direction, and upwards."""

    text: str
    size: float
    left: float
    right: float
    baseline: float
    angle: int  # in degrees
    is_unmapped: bool  # its font does not say which characters it draws


class _Paragraph(NamedTuple):
    text: str
    size: float
    page: int
    is_footnote: bool


def prose_of(pages: list[list[Line]]) -> Record:
    """The `text` and `title` of a document, from the lines of each page in reading order."""
    pages = [_whole_lines(_upright(page)) for page in pages]
    pages = _without_running_lines(pages)
    body = _commonest((line for page in pages for line in page), lambda line: line.size)
    leading = _leading(pages, body)
    paragraphs = [
        paragraph
        for number, page in enumerate(pages)
        for paragraph in _paragraphs(page, number, body, leading)
    ]
    title, rest = _split_title_block(paragraphs, body)
    cited = bibliography([each.text for each in rest], [each.size > _LARGE * body for each in rest])
    prose = [each for at, each in enumerate(rest) if at not in cited and not _is_aside(each, body)]
    # A form or a price list has no prose to tell the rest from, and is kept whole.
    text = _unhyphenated("\n\n".join(_rejoined(prose or paragraphs)))
    return {"text": text, "title": _unhyphenated(title)}


def _commonest(lines: Iterable[Line], measure: Callable[[Line], float]) -> float:
    """The measure that the most characters have."""
    characters: Counter[float] = Counter()
    for line in lines:
        characters[measure(line)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0)


def _upright(page: list[Line]) -> list[Line]:
    """Leave out watermarks and stamps in the margin, which run in another direction."""
    angle = _commonest(page, lambda line: line.angle)
    return [line for line in page if line.angle == angle and line.text]


def _whole_lines(page: list[Line]) -> list[Line]:
    """Join the parts of a line that PDFium broke at a subscript or a superscript."""
    lines = page[:1]
    for part in page[1:]:
        line = lines[-1]
        em = max(line.size, part.size)
        if abs(line.baseline - part.baseline) < 0.7 * em and -2 * em < part.left - line.right < em:
            longer = max(line, part, key=lambda each: len(each.text))
            text = f"{line.text} {part.text}"
            lines[-1] = longer._replace(text=text, left=line.left, right=part.right)
        else:
            lines.append(part)
    return lines


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Leave out page numbers, and lines that recur in one place at the top or foot of pages."""

    def key(line: Line) -> tuple[str, int]:
        # A page's number changes. So may a sentence's figures, and then it is another sentence.
        text = line.text if line.text.endswith(".") else re.sub(r"[\d\s]+", "", line.text)
        return text, round(line.baseline / 6)

    edges = [_edges(page) for page in pages]
    counts = Counter(each for edge in edges for each in set(map(key, edge)))
    enough = 2 if len(pages) < 8 else 3  # odd and even pages may differ
    kept = []
    for page, edge in zip(pages, edges, strict=True):
        numbers = {line for line in edge[:1] + edge[-1:] if _PAGE_NUMBER.fullmatch(line.text)}
        running = numbers | {line for line in edge if counts[key(line)] >= enough}
        kept.append([line for line in page if line not in running])
    return kept if any(kept) else pages


def _edges(page: list[Line]) -> list[Line]:
    """The few lines at the foot and the top that are set off by a gap or are short, upwards."""
    lines = sorted(page, key=lambda line: line.baseline)
    gaps = [
        at
        for at, (below, above) in enumerate(pairwise(lines), 1)
        if above.baseline - below.baseline > 1.5 * min(above.size, below.size)
    ]
    widest = max((len(line.text) for line in lines), default=0)
    for outermost, gap in zip(lines[:1] + lines[-1:], (1, len(lines) - 1), strict=False):
        if len(outermost.text) < widest / 2 and not _ENDS_SENTENCE.search(outermost.text):
            gaps.append(gap)
    foot = max((at for at in gaps if at <= _LINES_AT_AN_EDGE), default=0)
    top = min((at for at in gaps if at >= len(lines) - _LINES_AT_AN_EDGE), default=len(lines))
    return lines[:foot] + lines[max(foot, top) :]


def _leading(pages: list[list[Line]], body: float) -> float:
    """The usual distance from one line of a paragraph to the next, in ems."""
    steps = [
        (line.baseline - following.baseline) / body
        for page in pages
        for line, following in pairwise(page)
        if line.size == following.size == body > 0 and not _ENDS_SENTENCE.search(line.text)
    ]
    return median([step for step in steps if 0.8 < step < 3] or [1.2])


def _paragraphs(page: list[Line], number: int, body: float, leading: float) -> Iterator[_Paragraph]:
    start = 0
    for at, line in enumerate(page):
        nearby = page[max(0, at - 4) : at + 5]
        if at + 1 < len(page) and _wraps(line, page[at + 1], nearby, leading):
            continue
        lines, start = page[start : at + 1], at + 1
        size = _commonest(lines, lambda each: each.size)
        is_footnote = size < _SMALL * body and _is_at_foot(lines[0], page, body)
        yield _Paragraph(_joined([each.text for each in lines]), size, number, is_footnote)


def _is_at_foot(line: Line, page: list[Line], body: float) -> bool:
    """Whether a line is in the lower half of its page, with no body text below it."""
    heights = [each.baseline for each in page]
    column = [
        each.baseline
        for each in page
        if each.size >= _SMALL * body and each.left < line.right and line.left < each.right
    ]
    return line.baseline < min(min(column, default=min(heights)), (min(heights) + max(heights)) / 2)


def _wraps(line: Line, following: Line, nearby: list[Line], leading: float) -> bool:
    """Whether a paragraph goes on from one line to the next."""
    em = max(line.size, following.size)
    is_next_below = 0 < line.baseline - following.baseline < 1.3 * leading * em
    if not is_next_below or min(line.size, following.size) < _SMALL * em:
        return False
    if line.text.endswith(LINE_END_HYPHEN):
        return True
    has_stop = _ENDS_SENTENCE.search(line.text)
    margin = max(each.right for each in nearby if abs(each.left - line.left) <= 4 * em)
    next_word = 1 if _UNSPACED.match(following.text) else len(following.text.split()[0])
    is_full = margin - line.right < (next_word + 4) * em * 0.6
    if _ITEM.match(following.text) and (has_stop or not is_full or following.text[0] > "\u2021"):
        return False
    if _SUBSECTION.match(line.text) and not has_stop and following.text[0].isupper():
        return False
    if has_stop:
        return is_full and following.left < line.left + em / 2  # an indent opens a paragraph
    return is_full or following.text[0].islower()


def _joined(texts: list[str]) -> str:
    parts = texts[:1]
    for before, text in pairwise(texts):
        is_unspaced = _UNSPACED.match(before[-1]) and _UNSPACED.match(text)
        if before.endswith("-") and before[-2:-1].isalnum():  # PDFium misses a column's last
            parts[-1] = parts[-1][:-1] + LINE_END_HYPHEN
        parts.append(text if is_unspaced else f" {text}")
    return "".join(parts)


def _is_prose(text: str) -> bool:
    """Whether a paragraph is sentences, as against a heading, names, an address or a row."""
    words = _WORD.findall(text)
    uncapitalized = sum(not word[0].isupper() for word in words) + len(_UNSPACED.findall(text)) // 2
    if _ENDS_SENTENCE.search(text):
        return uncapitalized >= max(2, len(words) / 4)
    return uncapitalized >= max(_WORDS_OF_PROSE, len(words) / 2) and text.count("@") == 0


def _split_title_block(paragraphs: list[_Paragraph], body: float) -> tuple[str, list[_Paragraph]]:
    """The title, and what follows it and the authors, addresses and journal that stand with it."""
    opening = list(takewhile(lambda each: each.page == paragraphs[0].page, paragraphs))
    is_prose = [each.size <= _LARGE * body and _is_prose(each.text) for each in opening]
    start = is_prose.index(True) if True in is_prose else None
    for at, paragraph in enumerate(opening):
        if heading := _FIRST_HEADING.match(paragraph.text):
            rest = paragraph._replace(text=paragraph.text[heading.end() :])
            # Prose above "Abstract" is a notice. Above "Introduction", it is the abstract.
            if start is None or at <= start or "abstract" in heading[0].lower():
                after = paragraphs[at + 1 :]
                return _title(opening[:at], body), [rest, *after] if rest.text else after
            break
    title = _title(opening[:start], body)
    if title and start is not None:  # short lines under a title are authors, unless they are items
        items = (at for at, each in enumerate(opening[:start]) if _ITEM.match(each.text))
        return title, paragraphs[next(items, start) :]
    return title, paragraphs


def _title(paragraphs: list[_Paragraph], body: float) -> str:
    largest = max((each.size for each in paragraphs), default=0)
    if largest <= _LARGE * body:
        return ""
    first = next(at for at, each in enumerate(paragraphs) if each.size == largest)
    lines = takewhile(lambda each: each.size == largest, paragraphs[first : first + 3])
    return _joined([each.text for each in lines])


def _is_aside(paragraph: _Paragraph, body: float) -> bool:
    """Whether a paragraph is a footnote, a caption, a formula, or part of a table or a figure."""
    text = paragraph.text
    if paragraph.is_footnote or _CAPTION.match(text):
        return True
    if paragraph.size < _SMALL * body and not _is_prose(text):
        return True
    cells = text.split()
    numbers = sum(any(map(str.isdigit, cell)) for cell in cells)
    if numbers > max(2, len(cells) / 5) and not _ENDS_SENTENCE.search(text):
        return True
    in_words = sum(len(word) for word in re.findall(r"[^\W\d_]{2,}", text))
    return in_words < 0.4 * len(text) and not _is_prose(text)


def _rejoined(paragraphs: list[_Paragraph]) -> list[str]:
    """Join the parts of a paragraph that a page, a column or a table came between."""
    texts: list[str] = []
    unfinished, size = None, 0.0  # the position and size of a paragraph that stops in mid-sentence
    for paragraph in paragraphs:
        text = paragraph.text
        has_stop = _ENDS_SENTENCE.search(text)
        is_running_text = _is_prose(text) or _RUNS_ON.search(text[-200:])
        if unfinished is not None and _SMALL * size < paragraph.size < _LARGE * size:
            # A capital may be a name's, so it goes on only with what is too long for a heading.
            is_next = unfinished == len(texts) - 1 and len(texts[-1]) > _LONGEST_HEADING
            goes_on = (text[0].islower() or is_next) and not _ITEM.match(text)
            if goes_on and (is_running_text or has_stop):
                texts[unfinished] = _joined([texts[unfinished], text])
                unfinished = None if has_stop else unfinished
                continue
        texts.append(text)
        if is_running_text and (unfinished is None or paragraph.size > _SMALL * size):
            unfinished, size = None if has_stop else len(texts) - 1, paragraph.size
    return texts


def _unhyphenated(text: str) -> str:
    """Join the words that a line's end broke. The text's own spelling says which keep a hyphen."""
    unbroken = re.sub(rf"\S+{LINE_END_HYPHEN} ?\S*", "", text).lower()
    words = set(_WORD.findall(unbroken))
    compounds = set(re.findall(r"\b(?=([^\W\d_]+-[^\W\d_]+))", unbroken))

    def mended(broken: re.Match[str]) -> str:
        first, second = broken[1].lower(), broken[2].lower()
        are_words = first in words and second in words and min(len(first), len(second)) > 2
        is_compound = f"{first}-{second}" in compounds or (
            are_words and first + second not in words
        )
        is_one_word = first and (broken[2][:1].islower() or (broken[1] + broken[2]).isupper())
        return broken[1] + ("" if second and is_one_word and not is_compound else "-")

    return _BROKEN_WORD.sub(mended, text)
