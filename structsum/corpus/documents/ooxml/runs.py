"""Join the runs of a paragraph, each of one format, into its text."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from structsum.core.folding import folded
from structsum.corpus.documents.symbols import BAR, INVISIBLE

_BARS = re.compile(f"{BAR}+")
_BLANK_LINES = re.compile(r"\n{2,}")


class Run(NamedTuple):
    """Some visible text. A newline in it is a line break."""

    text: str
    shift: Callable[[str], str] | None = None  # `superscript` or `subscript`
    is_bold: bool = False
    size: int = 0  # in half points, or 0 if it is not known


def joined(runs: Iterable[Run]) -> str:
    """The text of some runs. Editors cut runs anywhere, so "-" and "6" may be one exponent."""
    pieces = []
    for shift, alike in groupby(runs, lambda run: run.shift):
        text = "".join(run.text for run in alike)
        pieces.append("\n".join(map(shift, text.split("\n"))) if shift else text)
    lines = _BARS.sub(BAR, INVISIBLE.sub("", "".join(pieces))).split("\n")
    return "\n".join(map(folded, lines)).strip()


def paragraphs_in(text: str) -> list[str]:
    """The parts of a text between blank lines, which people type in place of a new paragraph."""
    return _BLANK_LINES.split(text) if text else []
