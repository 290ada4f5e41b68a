"""Make passages of labelled paragraphs, and join those that a page, a column or a table parted."""

import re
from collections.abc import Iterator

from structsum.core import blocks as kind
from structsum.corpus.documents.pdf.hyphens import Spelling, separated
from structsum.corpus.documents.pdf.paragraphs import LARGE, SMALL, Paragraph
from structsum.corpus.documents.pdf.wording import ITEM, has_stop
from structsum.corpus.parsed import Passage

_RUNNING = (kind.PARAGRAPH, kind.ITEM)
_CLOSES_BRACKET = re.compile(r"\d[^(]{0,40}\)[.,; ]")  # the rest of a citation: "1998). We"
_MAY_BE_MINUS = re.compile(r"[-–] [$€£¥.]?\d")
_FARTHEST = 120  # blocks between the parts of a paragraph: a page of tables
_LINES_OF_A_CELL = 5  # at most, as a rule
_FULL_LINE = 30  # characters: the fewest in a line that is full for want of room


def passages_of(paragraphs: list[Paragraph], spelling: Spelling) -> Iterator[Passage]:
    """The passages of a document. What interrupts a paragraph comes after it.

    Args:
        paragraphs: All of the document's, in reading order.
        spelling: How it spells its words.
    """
    for parts in _wholes(paragraphs):
        first, texts = parts[0], [parts[0].text]
        item = ITEM.match(first.text) if first.kind == kind.ITEM else None
        if item and item["bullet"] and not _MAY_BE_MINUS.match(first.text):
            texts = [first.text[item.end() :]]
        for part in parts[1:]:
            texts[-1:] = separated(texts[-1], part.text)
        pages = [parts[0].page]
        by_page = texts[:1]
        for part, text in zip(parts[1:], texts[1:], strict=True):
            if part.page == pages[-1]:
                by_page[-1] += text
            else:
                pages.append(part.page)
                by_page.append(text)
        for page, text, following in zip(pages, by_page, [*by_page[1:], ""], strict=True):
            text = spelling.mended(text, following)
            yield Passage(text, first.kind, first.level, page, continues=page != first.page)


def _wholes(paragraphs: list[Paragraph]) -> Iterator[list[Paragraph]]:
    """Each paragraph that is no rest of another, with its own rests."""
    rests: set[Paragraph] = set()
    for at, first in enumerate(paragraphs):
        if first in rests:
            continue
        parts = [first]
        is_running = first.kind in _RUNNING and _is_running_text(first)
        while is_running and not has_stop(parts[-1].text):
            later = [each for each in paragraphs[at + 1 : at + _FARTHEST] if each not in rests]
            if (rest := _rest_of(parts[-1], later)) is None:
                break
            for between in later[: later.index(rest)]:  # small print within a sentence
                if between.kind == kind.PARAGRAPH and between.size < SMALL * rest.size:
                    between.kind = kind.FOOTNOTE
            parts.append(rest)
            at = paragraphs.index(rest, at)
        rests.update(parts[1:])
        yield parts


def _rest_of(last: Paragraph, later: list[Paragraph]) -> Paragraph | None:
    """The paragraph that finishes the sentence in which `last` stops, if one does."""
    capitalized = None
    is_next = True  # whether only asides have come between
    for each in later:
        is_same_size = SMALL * last.size < each.size < LARGE * last.size
        if each.page > last.page + 2 or (
            each.kind == kind.HEADING and each.size > LARGE * last.size
        ):
            break
        is_text = each.kind == kind.PARAGRAPH or (
            each.kind == kind.TABLE and len(each.lines[0].beside) == 1 and has_stop(each.text)
        )
        if is_same_size and is_text and (_is_running_text(each) or has_stop(each.text)):
            if each.text[0].islower() or _CLOSES_BRACKET.match(each.text):
                return each
            if is_next and _may_go_on(last, each):
                capitalized = each
            # What is narrower than the text may be a table's cell, and the rest come after it.
            if (
                each.right - each.left > 0.85 * (last.right - last.left)
                or len(each.lines[0].beside) == 1
            ):
                break
        if each.kind in (*_RUNNING, kind.HEADING, kind.CODE) and each.size > SMALL * last.size:
            is_next = False
            if each.kind == kind.ITEM and each.is_prose and len(each.lines[0].beside) == 1:
                break
    return capitalized


def _is_running_text(paragraph: Paragraph) -> bool:
    last = paragraph.lines[-1].text
    return paragraph.is_prose or (
        len(last) > _FULL_LINE and (last[-1].islower() or last[-1] in ",-")
    )


def _may_go_on(last: Paragraph, paragraph: Paragraph) -> bool:
    """A capital may be a name's, so it may go on from a full line of a paragraph."""
    line, (first, second) = last.lines[-1], (paragraph.lines * 2)[:2]
    is_indented = first.left > second.left + first.size / 2
    if is_indented or not last.is_full or len(line.text) <= _FULL_LINE:
        return False
    if last.page == paragraph.page and abs(last.top - paragraph.top) < last.size:
        return len(last.lines) > _LINES_OF_A_CELL  # else they are neighbours in a table or a slide
    if len(last.lines) > 1:
        return True
    has_moved = paragraph.page > last.page or paragraph.top > last.bottom
    return has_moved and (line.text[-1] in ",-–" or line.text.rpartition(" ")[2].islower())
