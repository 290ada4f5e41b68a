"""What the words of a line or a paragraph say of its kind."""

import re

from structsum.corpus.documents.pdf.scripts import UNSPACED

BULLETS = "•◦▪▫●○■□◆◇►▶▸‣⁃∙·➢➤✓✔❖❑☐\ufffd"  # the last is one whose font does not name it
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_STOP = re.compile(
    rf"[.!?:。！？؟।…][\"'”’»)\]]*(?: ?[{RAISED}][{RAISED},⁻]*|[*†‡]|\[[\d,– ]+\])?$"
)
ITEM = re.compile(
    rf"(?P<bullet>[{BULLETS[:-1]}] ?|[-–*\ufffd] |o (?=[A-Z]))"
    r"|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)] |\[\d+\] "
)
SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)\.? (?=[^\W\d_a-z])")
LEADER = re.compile(r"(?:[.·…_] ?){4}(?:\| )?(?:\d{1,4}|[ivx]{1,5})$")  # in a table of contents
CAPTION = re.compile(
    r"(?:Fig(?:ure|ura|\.)|Tab(?:le|leau|elle|la|ella|\.)|FIG(?:URE|\.)|TABLE|Abb(?:ildung|\.)"
    r"|Chart|Exhibit|Algorithm|Рис(?:унок|\.)|Таблица) ?[A-Z]?[\dIVX]+(?:[.-]\d+)?[a-z]?"
    r"(?:\.? [A-ZА-Я(]| ?[:|–—-] |\.?$)|[图図表] ?\d+(?:[.-]\d+)?[ :：]"
)

_WORD = re.compile(r"[^\W\d_]{2,}")
_WORDS_OF_PROSE = 6  # in lower case: the fewest that tell a statement from a name or a label
_RUNNING_WORDS = re.compile(r"(?: [a-z]{2,20}){8}")  # most paragraphs are known by these at once


def has_stop(text: str) -> bool:
    """Whether a text ends as a sentence does, perhaps with a footnote's mark."""
    return not (text[-1:].isalpha() and text[-1:].isascii()) and bool(_STOP.search(text[-16:]))


def is_prose(text: str) -> bool:
    """Whether a text is sentences, as against a heading, names, an address, a row or a formula."""
    sample = text[:200]
    if _RUNNING_WORDS.search(sample):
        return True
    words = _WORD.findall(sample)
    plain = len([word for word in words if not word[0].isupper()])
    if not sample.isascii():
        plain += len(UNSPACED.findall(sample)) // 2
    elif sample.isupper():
        plain = len(words) // 2
    if sum(map(len, words)) < 0.35 * len(sample):
        return False
    if has_stop(text):
        return plain >= max(2, len(words) / 4)
    return plain >= max(_WORDS_OF_PROSE, len(words) / 2) and "@" not in sample
