"""Strings as flat arrays of code points, and what kind of character each one is."""

import sys
import unicodedata
from collections.abc import Sequence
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

_IDEOGRAPH_NAMES = (
    "CJK UNIFIED",
    "CJK COMPATIBILITY IDEO",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATA",
)

# Filled as characters are met: classifying all of Unicode would cost a second at every start.
_kinds = np.zeros(sys.maxunicode + 1, np.uint8)
_lower = np.zeros(sys.maxunicode + 1, np.uint32)


class Characters(NamedTuple):
    """Many strings end to end. String i is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: np.ndarray
    offsets: np.ndarray
    kinds: np.ndarray  # by code point: the flags above
    lower: np.ndarray  # by code point: its lower case


def encode(texts: Sequence[str]) -> Characters:
    """Lay strings out for the kernels. Positions count code points, as Python's own do."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    beyond_ascii = codes[codes > 127]
    for code in set(beyond_ascii[_kinds[beyond_ascii] == 0].tolist()):
        _learn(code)
    offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    return Characters(codes, offsets, _kinds, _lower)


def _learn(code: int) -> None:
    character = chr(code)
    in_word = character.isalnum() or (
        unicodedata.category(character)[0] == "M"
        and not unicodedata.name(character, "").startswith("VARIATION")  # part of an emoji
    )
    _lower[code] = ord(character.lower()[0].replace("ς", "σ"))
    _kinds[code] = (
        _KNOWN
        | SPACE * character.isspace()
        | WORD * in_word
        | UPPER * character.isupper()
        | LOWER * character.islower()
        | DIGIT * character.isdigit()
        | IDEOGRAPH * (in_word and unicodedata.name(character, "").startswith(_IDEOGRAPH_NAMES))
        | QUOTE * (character in '"`“”„«»「」『』')
    )


for _code in range(128):
    _learn(_code)
