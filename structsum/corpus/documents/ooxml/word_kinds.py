"""Find the kinds that a Word document shows only by its look. In doubt a kind stays as it is."""

import re
from collections.abc import Sequence

from structsum.core import blocks as kind
from structsum.core.folding import folded
from structsum.corpus.documents.bibliography import bibliography
from structsum.corpus.documents.ooxml.word_body import Paragraph
from structsum.corpus.documents.ooxml.word_styles import TITLE
from structsum.corpus.documents.prose import reads_as_prose
from structsum.corpus.parsed import Parsed, Passage

_LONGEST_HEADING = 80  # characters of one that is only bold: a printed line
_LONGEST_LETTERHEAD = 30  # paragraphs above the greeting
_LONGEST_SIGNATURE = 6  # paragraphs, with the sign-off
_SMALL_PRINT = 0.8  # of the size of the letter's own text

_STOP = re.compile(r"[.;:。；：][\"'”’»)\]]*$")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*(?=\.?\s)")
_BULLET = re.compile(r"[•●○◦▪■□❖➢·]\s*(?=\S)|[*–-] (?=[^\W\d])")
_CAPTION = re.compile(
    r"(?:Fig(?:ure|ura|\.)|Tab(?:le|elle|leau|la)|Abb(?:ildung|\.)|Chart|Exhibit) "
    r"[A-Z]?\d+(?:[.-]\d+)?(?:[:.]| [:–—-]) "
)
_GREETING = re.compile(
    r"(?:Dear|To [Ww]hom [Ii]t [Mm]ay) .{1,60}(?<![.?])|(?:Sehr geehrter?|Lieber?|Ch[eè]re?|Madame"
    r"|Monsieur|Estimad[oa]s?|Gentile|Geachte|Prezad[oa])\b.{0,60}[,:!]"
)
_POSTSCRIPT = re.compile(r"(?:P\.?P?\.?S|N\.?B)\b[.:]* ")
_SIGN_OFF = re.compile(
    r"(?i:yours(?: (?:very )?(?:sincerely|faithfully|truly))?|(?:very )?(?:sincerely|truly|"
    r"respectfully)(?: yours)?|(?:with )?(?:kind|best|warm) (?:regards|wishes)|regards"
    r"|mit freundlichen grü(?:ß|ss)en|cordialement|atentamente|cordiali saluti"
    r"|met vriendelijke groet|atenciosamente)[,.]?(?:\n|$)"
)


def labelled(paragraphs: Sequence[Paragraph]) -> Parsed:
    """A document of these paragraphs, with its title."""
    passages = [_by_itself(each) for each in paragraphs]
    title = next((folded(each.text) for each in passages if each.kind == TITLE), None)
    kinds = {
        **_title_block(paragraphs, passages),
        **_letter(paragraphs, passages),
        **_bibliography(passages),
    }
    for at, found in kinds.items():
        passages[at] = Passage(passages[at].text, found)
    return Parsed(passages, title)


def _by_itself(paragraph: Paragraph) -> Passage:
    passage, text = paragraph.passage, paragraph.passage.text
    # Contracts number their clauses with the styles of headings, and any style may be misused.
    is_styled = passage.kind in (kind.HEADING, TITLE, kind.FRONT_MATTER, kind.SIGNATURE)
    if is_styled and _STOP.search(text) and reads_as_prose(text):
        return Passage(text)
    if passage.kind == kind.HEADING:
        return passage._replace(text=folded(text))
    if passage.kind != kind.PARAGRAPH:
        return passage
    if _CAPTION.match(text):
        return Passage(text, kind.CAPTION)
    if "\n" not in text and (bullet := _BULLET.match(text)):
        return Passage(text[bullet.end() :], kind.ITEM, 1)
    is_line = len(text) <= _LONGEST_HEADING and "\n" not in text and any(map(str.isalpha, text))
    is_finished = _STOP.search(text) or text[-1] in ",!"
    if paragraph.is_bold and is_line and not is_finished and not reads_as_prose(text):
        number = _SECTION_NUMBER.match(text)
        return Passage(text, kind.HEADING, number[0].count(".") + 1 if number else 1)
    return passage


def _title_block(paragraphs: Sequence[Paragraph], passages: list[Passage]) -> dict[int, str]:
    """The title, and the centred lines under it."""
    titles = [at for at, each in enumerate(passages) if each.kind == TITLE]
    found = dict.fromkeys(titles, kind.FRONT_MATTER)
    for at in range(titles[0] + 1, len(passages)) if titles else ():
        passage = paragraphs[at].passage
        is_line = passage.kind == kind.PARAGRAPH and not reads_as_prose(passage.text)
        if is_line and paragraphs[at].is_centred:
            found[at] = kind.FRONT_MATTER
        elif passage.kind not in (TITLE, kind.FRONT_MATTER):
            break
    return found


def _letter(paragraphs: Sequence[Paragraph], passages: list[Passage]) -> dict[int, str]:
    """A letter's head down to its greeting, its signature, and the small print under that."""
    opening = enumerate(passages[:_LONGEST_LETTERHEAD])
    greeting = next((at for at, each in opening if _GREETING.fullmatch(each.text)), None)
    if greeting is None or reads_as_prose(passages[greeting].text):
        return {}
    head = (at for at in range(greeting + 1) if _is_label(passages[at]))
    found = dict.fromkeys(head, kind.FRONT_MATTER)
    rest = range(greeting + 1, len(passages))
    sign_off = next((at for at in rest if _SIGN_OFF.match(passages[at].text)), None)
    if sign_off is None or sign_off == rest[0]:
        return found
    for at in range(sign_off, len(passages))[:_LONGEST_SIGNATURE]:
        if not _is_label(passages[at]) or paragraphs[at].passage.kind == kind.HEADING:
            break
        found[at] = kind.SIGNATURE
    usual = max(paragraphs[greeting + 1 : sign_off], key=lambda each: len(each.passage.text)).size
    for at in range(sign_off, len(passages)):
        if at not in found:
            if not 0 < paragraphs[at].size <= _SMALL_PRINT * usual:
                break
            found[at] = kind.FOOTNOTE
    return found


def _is_label(passage: Passage) -> bool:
    """Whether this may be a name, an address or a date."""
    is_plain = passage.kind in (kind.PARAGRAPH, kind.HEADING, kind.SIGNATURE)
    if not is_plain or _POSTSCRIPT.match(passage.text):
        return False
    return not any(map(reads_as_prose, passage.text.split("\n")))


def _bibliography(passages: list[Passage]) -> dict[int, str]:
    ends = [each.kind in (kind.HEADING, kind.FOOTNOTE) for each in passages]
    entries = bibliography([each.text for each in passages], ends)
    return dict.fromkeys(entries, kind.BIBLIOGRAPHY)
