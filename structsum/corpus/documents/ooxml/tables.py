"""Tell a table's cells of prose from its values."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from structsum.core.blocks import ITEM, PARAGRAPH, TABLE
from structsum.core.folding import folded
from structsum.corpus.documents.prose import reads_as_prose
from structsum.corpus.parsed import Passage

Cell = Sequence[Passage]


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


def _is_value(cell: Cell) -> bool:
    is_list = sum(passage.kind == ITEM for passage in cell) > 1
    return not is_list and all(
        passage.kind in (PARAGRAPH, ITEM) and not reads_as_prose(passage.text) for passage in cell
    )
