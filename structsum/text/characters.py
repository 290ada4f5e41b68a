"""Strings as flat arrays of code points, and what kind of character each one is."""

import codecs
import sys
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

SPACE = 1
WORD = 2  # a letter, a digit or a combining mark
UPPER = 4
LOWER = 8
DIGIT = 16
IDEOGRAPH = 32  # Han or kana: a word by itself
QUOTE = 64  # a double quotation mark of any shape
_KNOWN = 128
ATTACHED = 256  # may merge into the character before it: an accent, or a soft hyphen
_RESPELT = 512  # `normal_form` changes it, even where it stands alone
EXPONENT = 1024  # a raised digit, which is no part of the word before it

THIN_GAP = "\u200a"  # what a zero-width space is read as: white space, but no ordinary space

_IDEOGRAPH_NAMES = (
    "CJK UNIFIED",
    "CJK COMPATIBILITY IDEO",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATA",
)
_SYLLABLE_PART_NAMES = ("HANGUL JUNGSEONG", "HANGUL JONGSEONG")
# The soft hyphen, the word joiner, the byte order mark, and the marks of writing direction.
_INVISIBLE = (
    "\xad\u2060\ufeff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
# Unicode's presentation forms, and the Dutch ĳ. All of NFKC would change ordinary text too.
_LIGATURES = {
    code: letters
    for code in (0x132, 0x133, *range(0xFB00, 0xFE00), *range(0xFE70, 0xFEFD))
    if (letters := unicodedata.normalize("NFKC", chr(code))).isalpha()
}
# Ideographs in other guises: radicals, which PDF files put in their place, and enclosed ones.
_IDEOGRAPHS = {
    code: plain
    for code in (*range(0x2E80, 0x2FE0), *range(0x3038, 0x3400), *range(0x1F200, 0x1F260))
    if unicodedata.name((plain := unicodedata.normalize("NFKC", chr(code)))[0], "").startswith(
        _IDEOGRAPH_NAMES[0]
    )
}
# Radicals that are whole characters too, and to which NFKC gives none.
_IDEOGRAPHS |= zip(
    map(ord, "⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳"),
    "民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟",
    strict=True,
)
_SPELLINGS = _LIGATURES | _IDEOGRAPHS | dict.fromkeys(map(ord, _INVISIBLE), "") | {0x200B: THIN_GAP}

# Filled as characters are met: classifying all of Unicode would cost a second at every start.
_kinds = np.zeros(sys.maxunicode + 1, np.uint16)
_lower = np.zeros(sys.maxunicode + 1, np.uint32)
_NOWHERE = np.zeros(0, np.int64)
_UTF_32 = codecs.lookup("utf-32-le")


class Characters(NamedTuple):
    """Many strings end to end. String i is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: np.ndarray  # (characters,) code points
    offsets: np.ndarray  # (strings + 1,)
    kinds: np.ndarray  # (code points,) the flags above
    lower: np.ndarray  # (code points,) the lower case of each
    variants: np.ndarray  # (variants,) positions of the characters that `normal_form` may change


def encode(texts: Sequence[str]) -> Characters:
    """Lay strings out for the kernels. Positions count code points, as Python's own do."""
    joined = "".join(texts)
    codes = np.frombuffer(_UTF_32.encode(joined, "surrogatepass")[0], np.uint32)
    offsets = np.array([0, *accumulate(map(len, texts))], np.int64)
    variants = _NOWHERE if joined.isascii() else _learn_beyond_ascii(codes)
    return Characters(codes, offsets, _kinds, _lower, variants)


def _learn_beyond_ascii(codes: np.ndarray) -> np.ndarray:
    """Classify the characters that are new, and return `Characters.variants`."""
    [places] = (codes > 127).nonzero()
    beyond_ascii = codes[places]
    for code in set(beyond_ascii[_kinds.take(beyond_ascii) == 0].tolist()):
        _learn(code)
    return places[_kinds.take(beyond_ascii) & (ATTACHED | _RESPELT) > 0]


def decode(codes: np.ndarray) -> str:
    """The string of some code points."""
    return _UTF_32.decode(codes.tobytes(), "surrogatepass")[0]


def normal_form(text: str) -> str:
    """The text with composed accents (NFC), plain letters and ideographs, and nothing invisible."""
    return unicodedata.normalize("NFC", text.translate(_SPELLINGS))


def _learn(code: int) -> None:
    character = chr(code)
    name = unicodedata.name(_IDEOGRAPHS.get(code, character)[0], "")
    # A variation selector is part of an emoji.
    combines = unicodedata.category(character)[0] == "M" and not name.startswith("VARIATION")
    in_word = character.isalnum() or combines or code in _IDEOGRAPHS
    _lower[code] = ord(character.lower()[0].replace("ς", "σ"))
    _kinds[code] = (
        _KNOWN
        | SPACE * character.isspace()
        | WORD * in_word
        | UPPER * character.isupper()
        | LOWER * character.islower()
        | DIGIT * character.isdigit()
        | EXPONENT * (character in "⁰¹²³⁴⁵⁶⁷⁸⁹")
        | IDEOGRAPH * (in_word and name.startswith(_IDEOGRAPH_NAMES))
        | QUOTE * (character in '"`“”„«»「」『』')
        | ATTACHED * (combines or character in _INVISIBLE or name.startswith(_SYLLABLE_PART_NAMES))
        | _RESPELT * (normal_form(character) != character)
    )


for _code in range(128):
    _learn(_code)
