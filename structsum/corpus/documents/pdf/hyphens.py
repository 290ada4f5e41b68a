"""Join lines, and tell a hyphen that only breaks a word from one that belongs to it."""

import re
from itertools import pairwise

from structsum.corpus.documents.pdf.scripts import UNSPACED

BREAK = "\x02"  # stands for a hyphen at a line's end, until the whole text can be asked

_WORD = re.compile(r"[^\W\d_]+")
_LAST_WORD = re.compile(r"[^\W\d_]*$")
_CONJUNCTIONS = ("and", "or", "und", "oder")  # "short- and long-term"
# English words that take a hyphen, and are seldom a word's first syllables.
_HYPHENATED = re.compile(
    r"self|well|non|half|ill|cross|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)


def separated(before: str, text: str) -> tuple[str, str]:
    """A line as it ends and the next as it starts, so that the two can be added."""
    if "a" <= before[-1] <= "z":
        return before, f" {text}"
    if before[-1] in "-\xad‐" and before[-2:-1].isalnum():
        return before[:-1] + ("" if before[-1] == "\xad" else BREAK), text
    is_dash = before[-1] in "–—/" and before[-2:-1].strip()
    is_unspaced = before[-1] > "\u0dff" and UNSPACED.match(before[-1]) and UNSPACED.match(text)
    return before, text if is_dash or is_unspaced else f" {text}"


def joined(lines: list[str]) -> str:
    """The lines as one text, with `BREAK` for each hyphen at a line's end."""
    parts = lines[:1]
    for line in lines[1:]:
        parts[-1:] = separated(parts[-1], line)
    return "".join(parts)


class Spelling:
    """How a document spells the words that no line's end broke."""

    def __init__(self, text: str) -> None:
        tokens = {token.lower() for token in set(text.split()) if BREAK not in token}
        self._words = set(filter(str.isalpha, tokens))
        self._words.update(_WORD.findall(" ".join(tokens - self._words)))
        self._compounds = {
            pair for token in tokens if "-" in token for pair in pairwise(_WORD.findall(token))
        }

    def mended(self, text: str, following: str = "") -> str:
        """The text with each `BREAK` as a hyphen or as nothing. `following` comes after it."""
        parts = text.replace("\xad", "").split(BREAK)
        hyphens = [self._hyphen(before, after or following) for before, after in pairwise(parts)]
        return "".join(map(str.__add__, parts, [*hyphens, ""]))

    def _hyphen(self, before: str, after: str) -> str:
        token = before[-40:].rpartition(" ")[2]
        head = _LAST_WORD.search(token)[0]  # type: ignore[index]
        tail = match[0] if (match := _WORD.match(after)) else ""
        first, second = head.lower(), tail.lower()
        if not (head and tail) or (first, second) in self._compounds:
            return "-"
        if first + second in self._words:
            return ""
        if second in _CONJUNCTIONS and after[len(tail) : len(tail) + 1] == " ":
            return "- "
        if not (head + tail).isupper() and (
            tail[0].isupper() or (head.isupper() and len(head) > 1)
        ):
            return "-"
        are_words = (
            first in self._words and second in self._words and min(len(first), len(second)) > 2
        )
        # A typesetter breaks a word that has hyphens at one of them, and leaves two letters.
        has_others = "-" in token or after[len(tail) : len(tail) + 1] == "-"
        is_compound = (has_others and first in self._words) or len(first) == 1
        is_prefixed = _HYPHENATED.fullmatch(first) and len(second) > 3
        return "-" if are_words or is_compound or is_prefixed else ""
