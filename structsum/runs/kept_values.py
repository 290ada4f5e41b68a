"""Kept fields in Parquet, where each is a column of strings.

Every shard must have one schema, and nothing says what type a kept field has. So a value that is
no string is written as JSON, and a column names the fields of each row that were.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

JSON_FIELDS = "_json_fields"


def as_strings(record: dict[str, Any], kept_fields: Sequence[str]) -> dict[str, Any]:
    """The record with a string or a null for each kept value."""
    names = [name for name in kept_fields if not isinstance(record[name], str | None)]
    encoded = {name: msgspec.json.encode(record[name]).decode() for name in names}
    return record | encoded | {JSON_FIELDS: names}


def with_types(row: dict[str, Any]) -> dict[str, Any]:
    """Undo `as_strings`. A row that names no fields keeps its strings."""
    return row | {name: msgspec.json.decode(row[name]) for name in row.get(JSON_FIELDS, ())}
