"""Give each paragraph its kind, and find the title. In doubt, a paragraph stays one."""

import re
from collections import Counter
from itertools import takewhile

from structsum.core import blocks as kind
from structsum.corpus.documents.bibliography import bibliography
from structsum.corpus.documents.pdf.paragraphs import LARGE, SMALL, Paragraph
from structsum.corpus.documents.pdf.scripts import UNSPACED
from structsum.corpus.documents.pdf.title_block import label_title_block
from structsum.corpus.documents.pdf.wording import CAPTION, ITEM, LEADER, RAISED, SECTION, has_stop

_LONGEST_HEADING = 120  # characters
_BODY_FRACTION = 0.2  # of the running text: a letter may have more small print than letter
_DEEPEST = 6
_WORDS_AROUND_A_FORMULA = 8  # with so many it is a sentence

_CONTENTS = re.compile(
    r"(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|índice|目[录次]", re.I
)
_NOTE_MARK = re.compile(rf"[{RAISED}∗*†‡§]|\d{{1,3}} ?[^\W\d_a-z]")
_FORMULA = re.compile(r"[=≠≤≥≈∑∏∫∈→←]")
_FUNCTION = re.compile(r"[^\W\d]\(")
_LONG_WORD = re.compile(r"(?<![^\s(“\"])[^\W\d_]{3,}(?![^\s,.;:)”\"])")
_SIGN_OFF = re.compile(
    r"(?:yours(?: sincerely| faithfully| truly)?|sincerely(?: yours)?|(?:kind|best|warm) regards"
    r"|regards|best wishes|mit freundlichen grüßen|cordialement|atentamente)(?:,.{0,40})?",
    re.IGNORECASE,
)


def label(pages: list[list[Paragraph]]) -> str | None:
    """Set the `kind` and `level` of each paragraph, and give the title.

    Args:
        pages: The paragraphs of each page, in reading order.
    """
    paragraphs = [each for page in pages for each in page]
    if not paragraphs:
        return None
    body = _body_size(paragraphs)
    is_typed = _is_mostly(paragraphs, [each.lines[0].font.is_fixed_width for each in paragraphs])
    for page in pages:
        _label_footnotes(page, body)
        for each, following in zip(page, [*page[1:], None], strict=False):
            if each.kind == kind.PARAGRAPH:
                each.kind = _kind(each, following, body, is_typed)
            elif each.kind == kind.TABLE and LEADER.search(each.text[-20:]):
                each.kind = kind.CONTENTS
    first = next(page for page in pages if page)
    title = label_title_block(first, paragraphs[len(first) :], body)
    _label_contents(paragraphs)
    _label_signatures(paragraphs)
    flowing = [each for each in paragraphs if each.kind != kind.CAPTION]
    is_heading = [each.kind == kind.HEADING for each in flowing]
    for at in bibliography([each.text for each in flowing], is_heading):
        flowing[at].kind = kind.BIBLIOGRAPHY
    _set_levels(pages)
    return title


def _body_size(paragraphs: list[Paragraph]) -> float:
    """The largest size that much of the running text has."""
    characters: Counter[float] = Counter()
    running = [each for each in paragraphs if each.is_prose or ITEM.match(each.text)]
    for each in running[len(running) > 2 and len(running[0].lines) == 1 :] or paragraphs:
        characters[round(each.size, 1)] += len(each.text)
    enough = min(_BODY_FRACTION * characters.total(), max(characters.values()))
    return max(size for size, count in characters.items() if count >= enough)


def _is_mostly(paragraphs: list[Paragraph], flags: list[bool]) -> bool:
    signs = (1 if flag else -1 for flag in flags)
    return sum(sign * len(each.text) for sign, each in zip(signs, paragraphs, strict=True)) > 0


def _label_footnotes(page: list[Paragraph], body: float) -> None:
    """Label small print that has no body text below it, if it or the one above it has a mark."""
    large = [each for each in page if each.size >= SMALL * body and each.kind != kind.TABLE]
    notes: list[Paragraph] = []
    for each in page:
        if each.size >= SMALL * body or each.kind != kind.PARAGRAPH or CAPTION.match(each.text):
            continue
        column = [other for other in large if _share_a_column(each, other)]
        is_foot = column and all(other.top > each.top for other in column if other.is_prose)
        is_marked = _NOTE_MARK.match(each.text) and any(map(str.isalpha, each.text))
        if is_foot and (is_marked or any(_is_just_above(note, each) for note in notes)):
            each.kind = kind.FOOTNOTE
            notes.append(each)
    for each in page:  # the rest of a note from the column before
        is_rest = each.kind == kind.PARAGRAPH and each.text[0].islower()
        if is_rest and any(_is_just_above(each, note) and each.size == note.size for note in notes):
            each.kind = kind.FOOTNOTE


def _share_a_column(one: Paragraph, other: Paragraph) -> bool:
    return one.left < other.right and other.left < one.right


def _is_just_above(one: Paragraph, other: Paragraph) -> bool:
    return _share_a_column(one, other) and 0 < one.bottom - other.top < 2 * other.size


def _kind(paragraph: Paragraph, following: Paragraph | None, body: float, is_typed: bool) -> str:
    text = paragraph.text
    if LEADER.search(text[-20:]):
        return kind.CONTENTS
    if CAPTION.match(text):
        return kind.CAPTION
    if _is_heading(paragraph, following, body):
        return kind.HEADING
    if ITEM.match(text) and not _is_formula(text):
        return kind.ITEM
    if paragraph.is_prose and not _FORMULA.search(text):
        return kind.PARAGRAPH
    if _is_formula(text):
        return kind.CODE
    if paragraph.is_prose:
        return kind.PARAGRAPH
    if not is_typed and all(line.font.is_fixed_width for line in paragraph.lines):
        return kind.CODE
    if sum(map(str.isalpha, text)) < 0.4 * len(text) and not has_stop(text):
        return kind.TABLE
    is_label = paragraph.size < 0.85 * body and not has_stop(text)  # in a chart or a diagram
    return kind.CAPTION if is_label and body < 16 else kind.PARAGRAPH


def _is_formula(text: str) -> bool:
    """Whether a text is mostly symbols. A large bracket or a ∑ often has the code of a letter."""
    words = _LONG_WORD.findall(text)
    in_words = sum(map(len, words)) / len(text)
    if len(words) >= _WORDS_AROUND_A_FORMULA or UNSPACED.search(text):
        return False
    is_applied = in_words < 0.2 and bool(_FUNCTION.search(text))
    return len(text) == 1 or is_applied or (in_words < 0.35 and bool(_FORMULA.search(text)))


def _is_heading(paragraph: Paragraph, following: Paragraph | None, body: float) -> bool:
    text, item = paragraph.text, ITEM.match(paragraph.text)
    if len(text) > _LONGEST_HEADING or len(paragraph.lines) > 3 or (item and item["bullet"]):
        return False
    number = SECTION.match(text)
    is_sentence = text[-1] in ".!。" and (paragraph.is_prose or not number)
    if is_sentence or text[-1] in ",;" or text[0].islower() or _FORMULA.search(text):
        return False
    if sum(map(str.isalpha, text)) < max(2, 0.4 * len(text)) or paragraph.size < 0.85 * body:
        return False
    is_larger = paragraph.size > LARGE * body
    if following is None:
        return is_larger or paragraph.is_bold
    if paragraph.size > LARGE * following.size and is_larger:
        return True
    if paragraph.is_bold and (is_larger or number or not following.is_bold):
        return True
    if number and not paragraph.is_prose and (is_larger or "." in number[1]):
        return True
    if is_larger and following.size > LARGE * paragraph.size:
        return False
    is_capitals = text.isupper() and not following.text.isupper()
    return is_capitals and following.is_prose and len(paragraph.lines) == 1


def _label_contents(paragraphs: list[Paragraph]) -> None:
    """Label a heading "Contents" and the lines below it that end in a page's number."""
    for at, heading in enumerate(paragraphs):
        if len(heading.text) < 20 and _CONTENTS.fullmatch(heading.text):
            below = paragraphs[at + 1 :]
            entries = list(
                takewhile(lambda each: each.kind == kind.CONTENTS or each.text[-1].isdigit(), below)
            )
            for each in (
                [heading, *entries]
                if len(entries) > 1 or (entries and entries[0].kind == kind.CONTENTS)
                else ()
            ):
                each.kind = kind.CONTENTS


def _label_signatures(paragraphs: list[Paragraph]) -> None:
    for at, closing in enumerate(paragraphs):
        if not closing.is_prose and _SIGN_OFF.fullmatch(closing.text):
            for each in takewhile(lambda each: not each.is_prose, paragraphs[at : at + 5]):
                if each.page == closing.page and each.kind != kind.ITEM:
                    each.kind = kind.SIGNATURE


def _set_levels(pages: list[list[Paragraph]]) -> None:
    """A heading's rank is in its number or else in its size, and an item's depth in its indent."""
    headings = [each for page in pages for each in page if each.kind == kind.HEADING]
    sizes = sorted({round(each.size) for each in headings}, reverse=True)
    for each in headings:
        number = SECTION.match(each.text)
        each.level = min(
            _DEEPEST, number[1].count(".") + 1 if number else sizes.index(round(each.size)) + 1
        )
    for page in pages:
        indents: list[float] = []  # of the items that the next may be inside
        for each in page:
            if each.kind == kind.ITEM:
                left, em = each.lines[0].left, each.size
                indents = [indent for indent in indents if em / 2 < left - indent < 10 * em] + [
                    left
                ]
                each.level = len(indents)
            else:
                indents = []
