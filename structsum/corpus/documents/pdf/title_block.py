"""Find a document's title, and label it and what stands with it as front matter."""

import re
from itertools import takewhile

from structsum.core import blocks as kind
from structsum.corpus.documents.pdf.hyphens import joined
from structsum.corpus.documents.pdf.paragraphs import LARGE, Paragraph
from structsum.corpus.documents.pdf.wording import SECTION

_LONGEST_TITLE = 240  # characters
_LONGEST_NOTICE = 300  # characters of prose above "Abstract": a licence, or where it was printed
_ABSTRACT = re.compile(
    r"(?:abstract|résumé|resumen|zusammenfassung|аннотация|摘 ?要)(?:$|\s*[.:：—–])", re.I
)


def label_title_block(page: list[Paragraph], rest: list[Paragraph], body: float) -> str | None:
    """Label the title and the authors, addresses and dates around it, and give the title.

    Args:
        page: The first that has text.
        rest: The paragraphs of the other pages.
        body: The size of the running text.
    """
    above = _above_the_abstract(page)
    is_paper = bool(above)
    above = above or list(takewhile(lambda each: not _opens_the_text(each, body), page))
    is_cover = len(above) == len(page) and bool(rest)
    title = _title(above, 0 if is_cover else LARGE * body)
    if not (title or is_paper):
        return None
    for each in above:
        # The last heading above the text is the text's own, and so is any that has a number.
        is_last = each is above[-1] and not is_cover
        is_heading = each.kind == kind.HEADING and (is_last or SECTION.match(each.text))
        is_name = each.kind != kind.TABLE and not is_heading and _is_name(each.text)
        if is_paper or is_name or each in title:
            each.kind = kind.FRONT_MATTER
    headings = {each.size for each in page + rest if each.kind == kind.HEADING}
    if title == above[-1:] and title[0].size in headings and not (is_paper or is_cover):
        title[0].kind = kind.HEADING  # the first of several, and the title for want of another
    return joined([each.text for each in title]) or None


def _above_the_abstract(page: list[Paragraph]) -> list[Paragraph]:
    abstract = next((each for each in page if _ABSTRACT.match(each.text)), None)
    above = [each for each in page if abstract and each.bottom > abstract.top]
    has_text = any(each.is_prose and len(each.text) > _LONGEST_NOTICE for each in above)
    return [] if has_text else above


def _title(paragraphs: list[Paragraph], smallest: float) -> list[Paragraph]:
    """The first lines in the largest type, unless they are a sentence or a section's heading."""
    named = [each for each in paragraphs if sum(map(str.isalpha, each.text)) > 1]
    largest = max((each.size for each in named), default=0)
    title: list[Paragraph] = []
    for each in named:
        if abs(each.size - largest) < 0.1 and largest > smallest:
            is_section = each.kind == kind.HEADING and SECTION.match(each.text)
            is_sentence = each.text.endswith(".") and each.text[-4:].islower()
            if is_section or is_sentence or (title and not _is_next_line(title[-1], each)):
                break
            title.append(each)
    return title[:3]


def _is_next_line(above: Paragraph, below: Paragraph) -> bool:
    shifts = above.left - below.left, above.right - below.right
    is_aligned = min(*map(abs, shifts), abs(sum(shifts))) < below.size
    return is_aligned and above.bottom - below.top < 1.2 * below.size


def _opens_the_text(paragraph: Paragraph, body: float) -> bool:
    if paragraph.kind in (kind.ITEM, kind.CONTENTS):
        return True
    is_title = paragraph.size > LARGE * body and len(paragraph.text) < _LONGEST_TITLE
    return paragraph.is_prose and not (is_title and paragraph.text[-1] not in ".。")


def _is_name(text: str) -> bool:
    """Whether a line is names, an address or a date, and not a statement with no full stop."""
    words = [word for word in text.split() if word.isalpha()]
    return sum(word.islower() and len(word) > 3 for word in words) <= max(1, len(words) / 4)
