"""Scripts that are written without spaces, or from right to left."""

import re
import unicodedata

UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]")  # Thai, Lao, Chinese, Japanese
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_LAM_ALEF = re.compile("ل[اأإآ]|الله")
# By the class of each glyph: Left-to-right, Right-to-left, Digit, Joiner of digits, Unit, other.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "J", "ES": "J", "ET": "U"}
_NUMBER = r"U*D+(?:JD+)*U*"
_LEFT_TO_RIGHT_SPAN = re.compile(rf"D*L(?:[^R]*L)?(?:[J ]?{_NUMBER})?|{_NUMBER}")
_RIGHT_TO_LEFT_SPAN = re.compile(r"R(?:[^L]*R)?")
_MIRRORED = str.maketrans("()[]", ")(][")
_WRONG_BRACKET = re.compile(r"(?:^|(?<= ))[)\]](?=\w)|(?<=\w)[(\[](?=[ .,،؛:]|$)")


def is_right_to_left(text: str) -> bool:
    """Whether most of a text's letters are written from right to left."""
    letters = len(RIGHT_TO_LEFT.findall(text))
    return letters > 0 and 2 * letters > sum(map(str.isalpha, text))


def in_reading_order(glyphs: list[str], leftwards: bool) -> str:
    """The text of a line that has right-to-left letters.

    Args:
        glyphs: What each glyph or space stands for, from the left of the line to its right.
        leftwards: Whether the line as a whole is read from the right.
    """
    glyphs = list(map(_letters_of, glyphs))
    if leftwards:
        glyphs = _turned(glyphs, _LEFT_TO_RIGHT_SPAN)[::-1]
    else:
        for span in _RIGHT_TO_LEFT_SPAN.finditer(_classes(glyphs)):
            glyphs[slice(*span.span())] = _turned(glyphs[slice(*span.span())], _LEFT_TO_RIGHT_SPAN)[
                ::-1
            ]
    # Some files name a bracket by its shape and some by its sense, so its place must tell.
    return _WRONG_BRACKET.sub(lambda bracket: bracket[0].translate(_MIRRORED), "".join(glyphs))


def _letters_of(glyph: str) -> str:
    """PDFium turns the letters of a ligature round, unless Unicode has it as one character."""
    letters = "".join([each for each in glyph if not unicodedata.combining(each)])
    marks = "".join(filter(unicodedata.combining, glyph))
    if RIGHT_TO_LEFT.match(letters) and not _LAM_ALEF.fullmatch(letters):
        letters = letters[::-1]
    return (unicodedata.normalize("NFKC", letters) if letters >= "\ufb1d" else letters) + marks


def _classes(glyphs: list[str]) -> str:
    return "".join([_CLASSES.get(unicodedata.bidirectional(each[0]), " ") for each in glyphs])


def _turned(glyphs: list[str], spans: re.Pattern[str]) -> list[str]:
    turned = glyphs.copy()
    for span in spans.finditer(_classes(glyphs)):
        turned[slice(*span.span())] = glyphs[slice(*span.span())][::-1]
    return turned
