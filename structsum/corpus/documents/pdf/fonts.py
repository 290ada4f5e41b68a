"""What the name of a font says of its type, and of the characters that it draws."""

import ctypes
import re
from functools import lru_cache
from typing import NamedTuple

from pypdfium2 import raw

from structsum.core.folding import folded
from structsum.corpus.documents.pdf import calls
from structsum.corpus.documents.symbols import UNKNOWN, as_drawn

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?:ital)?$|(?:cm|sf|ec)(?:ss)?bx|cmb\d", re.I)
_FIXED_WIDTH = re.compile(r"courier|mono(?!type)|consol|menlo|(?:cm|sf|ec|tx)tt|nimbusmon", re.I)
_SYMBOLS = re.compile(r"(?:[A-Z]{6}\+)?(Symbol|Wingdings|Webdings) ?([23]?)(?:MT)?(?:[-,].*)?")
# In a font of symbols these are its own codes. PDFium has turned the others into what they show.
_CODES = re.compile(r"[A-Za-z\uf020-\uf0ff]+")
_PRIVATE = re.compile(r"[\ue000-\uf8ff]")


class Font(NamedTuple):
    is_bold: bool = False
    is_fixed_width: bool = False
    symbols: str = ""  # the family, if it is a font of symbols

    def shown(self, text: str) -> str:
        """What a text in this font shows. In Symbol, the "m" of "50 mg" is a µ."""
        if self.symbols:
            text = _CODES.sub(lambda codes: as_drawn(codes[0], self.symbols), text)
        return folded(_PRIVATE.sub(UNKNOWN, text))


def fonts_of(owners: list[int]) -> list[Font]:
    """The font of each of some text objects, by their addresses."""
    addresses = list(map(calls.font_of, map(calls.handle, owners)))
    fonts = {address: _font(address) for address in set(addresses)}
    return list(map(fonts.__getitem__, addresses))


def _font(address: int) -> Font:
    name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(calls.typed(address, raw.FPDF_FONT), name, len(name))
    return _named(name.value.decode("latin-1"))


@lru_cache(maxsize=256)
def _named(name: str) -> Font:
    symbols = " ".join(match.groups()).strip() if (match := _SYMBOLS.fullmatch(name)) else ""
    return Font(bool(_BOLD.search(name)), bool(_FIXED_WIDTH.search(name)), symbols)
