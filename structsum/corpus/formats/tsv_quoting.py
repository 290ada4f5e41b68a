"""Whether the quotation marks around a cell of a TSV file are the writer's, or part of the text.

Many TSV files quote nothing. Where a cell needs no quoting, the rest of the file tells which it is.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from structsum.core.errors import InputError

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1_000_000  # enough to tell, and little to hold
_NEEDLESSLY_QUOTED = re.compile(r'"[^"\s]([^"]*[^"\s])?"')
_PLAINLY_QUOTED = re.compile(r'"[^"]*"')
_WITH_DOUBLED_MARK = re.compile(r'"[^"]*+(""[^"]*+)+"')


class Quoting(NamedTuple):
    """Which cells a file's writer quotes when it need not."""

    everywhere: bool
    columns: frozenset[int] = frozenset()
    with_commas: bool = False  # as Excel does

    @classmethod
    def of(cls, header: str, lines: Sequence[str]) -> "Quoting":
        rows = list(map(_cells, lines))
        cells = list(chain.from_iterable(rows))
        if header.startswith('"') or '\t"' in header or any(map(_only_a_writer_quotes, cells)):
            return cls(everywhere=True)
        columns = [list(filter(None, column)) for column in zip_longest(*rows)]
        quoted = (len(each) > 1 and all(map(_PLAINLY_QUOTED.fullmatch, each)) for each in columns)
        unquoted = (cell for cell in cells if not _PLAINLY_QUOTED.fullmatch(cell))
        return cls(
            everywhere=False,
            columns=frozenset(place for place, is_quoted in enumerate(quoted) if is_quoted),
            with_commas=not any("," in cell or '"' in cell for cell in unquoted),
        )

    def with_own_marks(self, parsed: list[str], lines: Sequence[str]) -> list[str]:
        """The cells that the csv module parsed from a row's lines, with the text's marks back."""
        if self.everywhere or len(lines) > 1 or len(written := _cells(lines[0])) != len(parsed):
            return parsed
        if any(map(_only_a_writer_quotes, written)):
            return parsed
        return [
            cell if self._is_text(place, cell) else parsed[place]
            for place, cell in enumerate(written)
        ]

    def _is_text(self, column: int, cell: str) -> bool:
        is_explained = column in self.columns or (self.with_commas and "," in cell)
        return not is_explained and bool(_NEEDLESSLY_QUOTED.fullmatch(cell))


def sampled(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, and then all of them again. Any damage is still met in its place."""
    sample, size = [], 0
    try:
        for line in islice(lines, _SAMPLE_LINES):
            sample.append(line)
            if (size := size + len(line)) > _SAMPLE_CHARACTERS:
                break
    except InputError as damage:
        lines = _failing(damage)
    return sample, chain(sample, lines)


def _failing(damage: InputError) -> Iterator[str]:
    yield from ()
    raise damage


def _cells(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _only_a_writer_quotes(cell: str) -> bool:
    """Whether it doubles a mark inside, or leaves one open over a tab or a line break."""
    is_open = cell.startswith('"') and cell.count('"') % 2 == 1
    return is_open or bool(_WITH_DOUBLED_MARK.fullmatch(cell))
