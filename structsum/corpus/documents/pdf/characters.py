"""A page's characters as they are meant, and their places."""

import ctypes
import re
import unicodedata
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.pdf.scripts import RIGHT_TO_LEFT, UNSPACED
from structsum.corpus.documents.symbols import UNKNOWN

_LINE_END_HYPHEN = "\ufffe"  # as PDFium marks one in a page's text; as a character it is \x02
_SPECIAL = re.compile(
    r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\xa0\u2000-\u200b\u200e\u200f\u2028-\u202f\u3000"
    r"\ud800-\udfff\uf730-\uf739\uf761-\uf77a\ufb00-\ufb06\ufeff\ufffe\uffff\r](?!(?<=\r)\n)"
)
# PDFium takes the gaps of justified Chinese and Japanese for spaces.
_BETWEEN_IDEOGRAPHS = re.compile(
    r"[\u3001-\u9fff\uff00-\uffef]( |\r\n)(?=[\u3001-\u9fff\uff00-\uffef])"
)
_IS_INKED = bytes(code not in b" \r\n" for code in range(256))
# TeX's bitmap fonts have no map to Unicode, and number their glyphs in one of its two encodings.
_TEX = dict(zip("\x0b\x0c\r\x0e\x0f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
_TEX |= dict(zip("\x1b\x1c\x1d\x1e\x1f", _TEX.values(), strict=True))


class Characters:
    """The characters of a page, in PDFium's order and by its indices.

    Attributes:
        text_page: PDFium's own, as an argument for `calls`.
        text: One character for each index, with spaces and line breaks as PDFium guessed them.
        alphabet: Each character that `text` holds, once.
        spelling: What each stands for: several letters for a ligature, and none for an accent.
        inked: The indices of those that are no white space.
        indices: (inked,) the same, as an array.
        sides: (4, inked) the left, bottom, right and top of the room that each of those takes.
    """

    def __init__(self, text_page: Any, length: int) -> None:
        self.pointer = text_page
        self.text_page = calls.handle_of(text_page)
        self.text = self._text(length)
        self.alphabet = "".join(set(self.text))
        self.has_right_to_left = bool(RIGHT_TO_LEFT.search(self.alphabet))
        self.has_unspaced = bool(UNSPACED.search(self.alphabet))
        self.spelling = list(self.text)
        is_inked = bytearray(self.text.encode("ascii", "replace").translate(_IS_INKED))
        for match in _SPECIAL.finditer(self.text):
            index = match.start()
            self.spelling[index] = self._spelt(index)
            is_inked[index] = bool(self.spelling[index].strip())
        for match in _BETWEEN_IDEOGRAPHS.finditer(self.text if self.has_unspaced else ""):
            if calls.is_generated_at(self.text_page, match.start(1)) == 1:
                self.spelling[slice(*match.span(1))] = [""] * len(match[1])
        self.indices = np.flatnonzero(np.frombuffer(is_inked, bool))
        self.inked: list[int] = self.indices.tolist()
        self.sides = calls.loose_boxes(self.text_page, self.inked)

    def leave_out(self, indices: set[int]) -> None:
        """Forget some of the characters."""
        if indices:
            places = np.searchsorted(self.indices, list(indices))
            self.indices, self.sides = (
                np.delete(self.indices, places),
                np.delete(self.sides, places, 1),
            )
            self.inked = self.indices.tolist()
            for index in indices:
                self.spelling[index] = ""

    def ink(self, index: int) -> calls.Box:
        """The tightest box around a character."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self.pointer, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def has_glyph(self, index: int) -> bool:
        """Whether a character's font, as this machine has it, draws anything for it."""
        _, bottom, _, top = self.ink(index)
        return top - bottom > 0.1

    def _text(self, length: int) -> str:
        units = (ctypes.c_ushort * (2 * length + 1))()
        written = raw.FPDFText_GetText(self.pointer, 0, length, units)
        text = bytes(units)[: 2 * max(0, written - 1)].decode("utf-16-le", "replace")
        if len(text) == length:
            return text
        # The whole text lacks some control characters, so its indices are not the characters'.
        codes = map(calls.unicode_at, repeat(self.text_page), range(length))
        return "".join([chr(code) if 0 <= code <= 0x10FFFF else UNKNOWN for code in codes])

    def _spelt(self, index: int) -> str:
        character = self.text[index]
        if character in ("\x02", _LINE_END_HYPHEN):
            return "-" if raw.FPDFText_IsHyphen(self.pointer, index) == 1 else UNKNOWN
        if "\ud800" <= character <= "\udfff":  # the first of a pair stands for both
            pair = self.text[index : index + 2].encode("utf-16-le", "surrogatepass")
            return pair.decode("utf-16-le", "replace")[0] if character < "\udc00" else ""
        if "\uf730" <= character <= "\uf77a":  # Adobe's old-style figures and small capitals
            return chr(ord(character) - 0xF700)
        if "\ufb00" <= character <= "\ufb06":
            return unicodedata.normalize("NFKC", character)
        if unicodedata.category(character) == "Cf":
            return ""
        if character.isspace() and not self.has_glyph(index):
            return " "
        if character in _TEX and calls.is_unmapped_at(self.text_page, index):
            is_in_word = re.match(
                "[A-Za-z].|..[abd-z]", f" {self.text}"[index : index + 3], re.DOTALL
            )
            return _TEX[character] if is_in_word else UNKNOWN
        return " " if character.isspace() else UNKNOWN
