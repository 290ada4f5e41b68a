"""The characters that symbol fonts draw. In the font Symbol, the "m" of "50 mg" is a µ."""

import re

_PRIVATE = 0xF000  # Office also writes a symbol as its code plus this
UNKNOWN = "\ufffd"  # stands for what is seen but cannot be read
BAR = "█"  # blacked-out words, without which their sentence would say something else
INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")  # places where a word may be broken

# Adobe's Symbol encoding, sixteen codes a row, from 0x20 and from 0xA0.
_SYMBOL_LOW = (
    " !∀#∃%&∋()*+,−./"
    "0123456789:;<=>?"
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟ"
    "ΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνο"
    "πθρστυϖωξψζ{|}~"
)
_SYMBOL_HIGH = (
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓"
    "°±″≥×∝∂•÷≠≡≈…⏐⎯↵"
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉"
    "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
    "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"
    "\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_BY_FONT = {
    "symbol": dict(enumerate(_SYMBOL_LOW, 0x20)) | dict(enumerate(_SYMBOL_HIGH, 0xA0)),
    # Of the pictures, those that stand in sentences: faces, bullets, arrows, ticks and boxes.
    "wingdings": dict(
        zip(
            b"\x28\x2a\x4a\x4b\x4c\x6c\x6e\x6f\x71\x76\x78\x9f\xa7\xa8\xab\xd8"
            b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf3\xfb\xfc\xfd\xfe",
            "☎✉☺😐☹●■☐❑❖☒•▪☐★➢←→↑↓←→↑↓⇦⇨⇔✗✓☒☑",
            strict=True,
        )
    ),
    "wingdings 2": dict(zip(b"\x4f\x50\x51\x52\x53\x54\xa3", "✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": {},
    "webdings": {},
}


def as_drawn(text: str, font: str) -> str:
    """What a font shows for a text. A picture that is not known is "�", and never a letter.

    Example:
        >>> as_drawn("m", "Symbol"), as_drawn("m", "Arial")
        ('µ', 'm')
    """
    drawn = _BY_FONT.get(font.lower())
    return text if drawn is None else "".join(_drawn(character, drawn) for character in text)


def is_private(character: str) -> bool:
    """Whether a character has a meaning only in a symbol font."""
    return _PRIVATE <= ord(character) <= _PRIVATE + 0xFF


def _drawn(character: str, drawn: dict[int, str]) -> str:
    code = ord(character) - _PRIVATE * is_private(character)
    return chr(code) if code > 0xFF or chr(code).isspace() else drawn.get(code, UNKNOWN)
