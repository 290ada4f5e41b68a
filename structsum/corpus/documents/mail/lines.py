"""A message's text as lines, whether it was plain or HTML, and the lines as passages again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import cast

from structsum.core.blocks import PARAGRAPH, QUOTED
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Passage

SIGNATURE_DELIMITER = "-- "
PLAIN_TEXT = "plain text"  # stands for a kind, in a passage whose blocks are yet to be inferred

_QUOTE_MARKS = re.compile(r" {0,2}>(?: ?>)* ?")
_GREATER_THAN = re.compile(r" *>=? ?[$£€]?\d++(?![.)] )")  # but not a numbered item
_DEEPEST_QUOTE = 20
# Only the quotation itself: Gmail puts a reply between two of them inside its .gmail_quote too.
_QUOTATIONS = (
    "blockquote[type=cite], blockquote.gmail_quote, .gmail_quote > blockquote, "
    "blockquote.protonmail_quote"
)


@dataclass
class Line:
    """A line that is not blank, without its marks of quotation."""

    text: str
    depth: int = 0  # of quotation
    opens_block: bool = False
    source: Passage | None = None  # the block of HTML that it is in
    kind: str | None = None  # None leaves it to the HTML, or to the shape of plain text
    speaker: str | None = None


def plain_lines(text: str, is_flowed: bool = False, deletes_space: bool = False) -> list[Line]:
    """In flowed text (RFC 3676), a line that ends with a space goes on in the next."""
    rows = list(_unquoted(re.split(r"\r\n?|\n", text)))
    lines: list[Line] = []
    pieces: list[str] = []
    opens_block = True
    for (row, depth), (following, following_depth) in pairwise([*rows, ("", 0)]):
        row = row.removeprefix(" ") if is_flowed and not depth else row
        is_soft = is_flowed and row.endswith(" ") and SIGNATURE_DELIMITER not in (row, following)
        if is_soft and row.strip() and following.strip() and following_depth == depth:
            pieces.append(row[:-1] if deletes_space else row)
            continue
        whole, pieces = "".join([*pieces, row]), []
        if whole.strip():
            lines.append(Line(whole, depth, opens_block))
        opens_block = not whole.strip()
    return lines


def html_lines(html: str, options: ReadOptions) -> list[Line]:
    from structsum.corpus.documents.web.passages import html_passages

    blocks = cast(list[Passage], html_passages(html, options, {_QUOTATIONS: QUOTED}).content)
    rows = [(row, at, block) for block in blocks for at, row in enumerate(block.text.split("\n"))]
    return [
        Line(text, depth + (block.kind == QUOTED), at == 0, block)
        for (text, depth), (_, at, block) in zip(
            _unquoted([row for row, *_ in rows]), rows, strict=True
        )
        if text.strip()
    ]


def _unquoted(rows: list[str]) -> Iterator[tuple[str, int]]:
    """Each row without its marks, and how many it had."""
    marks = [None, *map(_QUOTE_MARKS.match, rows), None]
    for at, row in enumerate(rows):
        before, found, after = marks[at : at + 3]
        is_alone = not before and not after
        is_introduced = at > 0 and rows[at - 1].rstrip().endswith("wrote:")
        if not found or (is_alone and not is_introduced and _GREATER_THAN.match(row)):
            yield row, 0
        elif is_alone and row.startswith(">From "):  # as a mailbox escapes it
            yield row[1:], 0
        else:
            yield row[found.end() :], min(found[0].count(">"), _DEEPEST_QUOTE)


def passages(lines: list[Line]) -> Iterator[Passage]:
    """The lines of each block, joined. A block ends too where the kind or the speaker changes."""
    for (kind, speaker, _, source), run in groupby(
        lines, lambda line: (line.kind, line.speaker, line.depth, line.source)
    ):
        text = "".join("\n" * (1 + line.opens_block) + line.text.rstrip() for line in run)
        text = text.lstrip("\n")
        if kind:
            found = [Passage(block, kind) for block in text.split("\n\n")]
        elif source:
            kind = PARAGRAPH if source.kind == QUOTED else source.kind
            found = [Passage(block, kind, source.level) for block in text.split("\n\n")]
        else:
            found = [Passage(text, PLAIN_TEXT)]
        yield from (passage._replace(speaker=speaker) for passage in found)
