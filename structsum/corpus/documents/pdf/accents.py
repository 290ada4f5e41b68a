"""Join accents, vowel signs and other marks to their letters, though they are drawn apart."""

import re
import unicodedata
from bisect import bisect_left

import numpy as np

from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.pdf.characters import Characters
from structsum.corpus.documents.pdf.scripts import RIGHT_TO_LEFT

# The accents that can stand alone, and the combining mark of each.
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
        "\u0328",
        strict=True,
    )
)


def join_marks(characters: Characters) -> None:
    """Make each mark a part of its letter's spelling, and no longer a character of its own."""
    text, alphabet = characters.text, characters.alphabet
    marks = {each for each in alphabet if each in _ACCENTS or unicodedata.category(each)[0] == "M"}
    if not marks:
        return
    placed, misplaced = set(), []
    letter = 0  # its place in `inked`
    for match in re.finditer(f"[{re.escape(''.join(sorted(marks)))}]", text):
        index, mark = match.start(), match[0]
        at = bisect_left(characters.inked, index)
        follows = at > 0 and characters.inked[at - 1] == index - 1
        if follows and mark >= "\u0900" and not RIGHT_TO_LEFT.match(mark):
            # In the scripts of India and its neighbours, a sign is not always where it is read.
            letter = letter if index - 1 in placed else at - 1
            characters.sides[2, letter] = characters.sides[2, [letter, at]].max()
        else:
            under = _letter_under(characters, at, marks)
            if under is None and (not follows or mark in _ACCENTS or index - 1 in placed):
                continue
            letter = at - 1 if under is None else under
            misplaced.append(index)
        base = characters.inked[letter]
        spelling = characters.spelling[base].replace("ı", "i") + _ACCENTS.get(mark, mark)
        characters.spelling[base] = unicodedata.normalize("NFC", spelling)
        placed.add(index)
    characters.leave_out(placed)
    for index in misplaced:
        _mend_spaces(characters, index)


def _letter_under(characters: Characters, at: int, marks: set[str]) -> int | None:
    """The place in `inked` of the letter that a mark is drawn over or under."""
    left, bottom, right, top = characters.ink(characters.inked[at])
    x, y = (left + right) / 2, (bottom + top) / 2
    lefts, bottoms, rights, tops = characters.sides
    rise = (tops - bottoms) / 4  # an accent stands above a capital's box
    is_under = (lefts < x) & (x < rights) & (bottoms - rise < y) & (y < tops + rise)
    places = np.flatnonzero(is_under).tolist()
    letters = [place for place in places if characters.text[characters.inked[place]] not in marks]
    is_letter = [place for place in letters if _may_bear(characters, place, at)]
    return min(is_letter, key=lambda place: abs(place - at), default=None)


def _may_bear(characters: Characters, place: int, at: int) -> bool:
    """An accent that has room of its own in a line is over no letter of the lines around it."""
    if abs(place - at) <= 2:
        return True
    index, text_page = characters.inked[at], characters.text_page
    beside = [
        characters.inked[each] for each in (at - 1, at + 1) if 0 <= each < len(characters.inked)
    ]
    is_alone = all(
        calls.object_at(text_page, each) != calls.object_at(text_page, index) for each in beside
    )
    _, bottoms, _, tops = characters.sides
    is_level = abs(bottoms[place] - bottoms[at]) < (tops[place] - bottoms[place]) / 2
    return characters.text[index] not in _ACCENTS or (is_alone and is_level)


def _mend_spaces(characters: Characters, index: int) -> None:
    """Guess again whether there is a space where a mark stood. It misled PDFium."""
    at = bisect_left(characters.inked, index)
    if 0 < at < len(characters.inked):
        (_, _, right, _), (left, bottom, _, top) = characters.sides[:, at - 1 : at + 1].T
        for between in range(characters.inked[at - 1] + 1, characters.inked[at]):
            if calls.is_generated_at(characters.text_page, between) == 1:
                characters.spelling[between] = ""
        characters.spelling[index] = " " if abs(left - right) > (top - bottom) / 8 else ""
