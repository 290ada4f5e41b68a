"""Tell a table's cells of prose from its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from structsum.core.blocks import ITEM, PARAGRAPH, TABLE
from structsum.core.folding import folded
from structsum.corpus.documents.web.kinds import is_prose
from structsum.corpus.parsed import Passage

Cell = Sequence[Passage]

_INITIAL = re.compile(r"\b([A-Z])\.(?= )")  # its stop ends no sentence
_SHORTEST_UNFINISHED = 6  # words in small letters, of a remark that has no full stop


def table_passages(rows: Sequence[Sequence[Cell]]) -> Iterator[Passage]:
    """A table by rows. Neighbouring values are one passage, and cells of prose stay as they are."""
    is_box = all(len(row) <= 1 for row in rows)  # one column only frames its text
    for row in rows:
        for are_values, cells in groupby(filter(None, row), _is_value):
            passages = [passage for cell in cells for passage in cell]
            if are_values and not is_box:
                yield Passage(" | ".join(folded(passage.text) for passage in passages), TABLE)
            else:
                yield from passages


def reads_as_prose(text: str) -> bool:
    """Whether a text is a sentence or, as in minutes and on slides, one that lacks its stop."""
    small_words = sum(word[0].isalpha() and not word[0].isupper() for word in text.split())
    return small_words >= _SHORTEST_UNFINISHED or is_prose(_INITIAL.sub(r"\1", text))


def _is_value(cell: Cell) -> bool:
    is_list = sum(passage.kind == ITEM for passage in cell) > 1
    return not is_list and all(
        passage.kind in (PARAGRAPH, ITEM) and not reads_as_prose(passage.text) for passage in cell
    )
