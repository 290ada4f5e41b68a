"""Excel workbooks. Rows are counted as in CSV: from the first below the header, without blanks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields, Path, field_names
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats.cells import (
    ROWS_ABOVE_HEADER,
    header_paths,
    is_below_header,
    is_total,
    likely_names,
    numbered,
    with_lists,
)
from structsum.corpus.formats.formulas import ERROR, UNSAVED, with_marks
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.office import check_package
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import open_bytes, whole_bytes
from structsum.corpus.values import json_safe

Sheet = list[list[Any]]  # the rows that are not blank; an empty cell is ""


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options, partition = fields.options, fields.partition(file_range)
    with open_bytes(file_range, options) as file:
        content = whole_bytes(file, options)
    check_package(content, "an Excel workbook", "xl/", options)
    sheets = parse_in_child(_parse, content, options)
    headers = {name: _header(sheet, fields, partition) for name, sheet in sheets.items()}
    tables = {name: header for name, header in headers.items() if header}
    if len(tables) > 1:
        raise InputError(
            "wrong_sheet", f"any of {field_names(tables)} could be the sheet; choose with --sheet"
        )
    for name, (position, paths) in tables.items():
        yield from numbered(_records(sheets[name][position:], paths, fields))
    tops = [row for sheet in sheets.values() for row in sheet[:ROWS_ABOVE_HEADER]]
    if tops and not tables:
        likeliest = max((likely_names(map(str, row)) for row in tops), key=len)
        fields.require(dict.fromkeys(likeliest), {})


def _header(sheet: Sheet, fields: Fields, partition: Record) -> tuple[int, dict[str, Path]] | None:
    """The position of a sheet's header, and where each role's column is."""
    likeliest: list[str] = []
    for position, row in enumerate(sheet[:ROWS_ABOVE_HEADER]):
        names = list(map(str, row))
        if paths := header_paths(names, fields, partition):
            is_data = "text" not in fields.named and is_below_header(names, likeliest)
            return None if is_data else (position, paths)
        likeliest = max(likeliest, likely_names(names), key=len)
    return None


def _records(
    sheet: Sheet, paths: dict[str, Path], fields: Fields
) -> Iterator[Record | InputError | None]:
    header, *below = sheet
    names = list(map(str, header))
    strings = {path[0] for path in paths.values()}  # other cells may stay numbers
    needed = strings | {path[0] for path in fields.other_paths(dict.fromkeys(names, ""))}
    for cells in below:
        record = dict(zip(names, cells, strict=True))
        if is_total(record, paths, UNSAVED, ERROR):
            yield None
        elif unsaved := [name for name in names if name in needed and record[name] == UNSAVED]:
            yield InputError(
                "bad_field",
                f"{unsaved[0]!r} holds a formula with no saved value; open the workbook in a "
                "spreadsheet, work out its formulas and save it",
            )
        elif (cells != header or len(cells) == 1) and not _is_blank(cells, UNSAVED):
            for name, cell in record.items():
                record[name] = None if cell == ERROR else str(cell) if name in strings else cell
            try:
                yield with_lists(record, paths)
            except InputError as error:
                yield error


def _is_blank(cells: list[Any], *also: str) -> bool:
    return all(str(cell).strip() in ("", *also) for cell in cells)


def _parse(content: bytes, options: ReadOptions) -> dict[str, Sheet]:
    """The sheet that --sheet names, or else all that are not hidden, by name."""
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(with_marks(content)))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
        if options.sheet is not None:
            names = [name for name in book.sheet_names if name.lower() == options.sheet.lower()]
            if not names:
                there = field_names(book.sheet_names)
                raise InputError(
                    "wrong_sheet",
                    f"no sheet is named {options.sheet!r} (there are {there}); correct --sheet",
                )
        sheets: dict[str, Sheet] = {name: [] for name in names}
        expanded = 0  # many cells can share one stored string
        for name in names:
            sheet = book.get_sheet_by_name(name)
            for row in sheet.iter_rows() if sheet.height else ():
                expanded += sum(len(str(cell)) + 1 for cell in row)
                check_expansion(expanded, len(content), options)
                if not _is_blank(row):
                    sheets[name].append(list(map(_value, row)))
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError):
        raise damaged("a part of it cannot be read") from None
    return sheets


def _value(cell: Any) -> Any:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return int(cell) if is_whole else json_safe(cell)  # Excel keeps every number as a float
