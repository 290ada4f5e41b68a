"""A list that was written into a cell: as JSON, or as Python or numpy prints it."""

import ast
import re
import warnings
from typing import Any

import msgspec

# An item as Python prints it, with a comma after it, or as numpy does, with none.
_ITEM = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d+\.?\d*|None|True|False|nan)(?:,\s*|\s+|$)"""
)


def printed_items(printed: str) -> list[Any]:
    """The items between a printed list's brackets.

    They are read one by one, since Python would run numpy's `'a' 'b'` together as one string.

    Raises:
        ValueError: It is malformed, or was shortened with `...`.
    """
    items, position = [], 0
    with warnings.catch_warnings(action="ignore"):  # an odd escape's warning would quote the text
        while position < len(printed):
            if not (item := _ITEM.match(printed, position)):
                raise ValueError("no item starts here")
            try:
                items.append(None if item[1] == "nan" else ast.literal_eval(item[1]))
            except SyntaxError:
                raise ValueError("an item is malformed") from None
            position = item.end()
    msgspec.json.encode(items)  # half of a surrogate pair is a ValueError
    return items
