"""A record's values as a Document takes them, whichever format they were stored in."""

import base64
import math
from datetime import date, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from structsum.content.document import checked_summaries
from structsum.core.errors import InputError
from structsum.corpus.fields import Fields, Path, find, value_at
from structsum.corpus.file_range import Record
from structsum.corpus.limits import check_size
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.readers import READERS
from structsum.corpus.streams import decode_value


def id_of(record: Record, path: Path) -> str:
    """The id at a path, as a string."""
    value = label_of(value_at(record, path))
    if not isinstance(value, str) or not value.strip():
        raise InputError(
            "bad_id",
            "the id is blank, or is neither a string nor a whole number; fill it in, "
            "or use --id-field none",
        )
    return value


def values_of(
    record: Record, paths: dict[str, Path], fields: Fields, parsed: Parsed | None = None
) -> dict[str, Any]:
    """The keywords of a Document, but for its id and source. The text is `parsed`, if given."""
    found = {role: value_at(record, path) for role, path in paths.items()}
    options = fields.options
    summaries = _text(found.get("summary"), options)
    if options.summary_list == "sentences":
        summaries = "\n".join(checked_summaries(summaries))
    text = _text(found.get("text"), options)
    title = label_of(_text(found.get("title"), options))
    if options.text_format and isinstance(text, str) and found.get("sentences") is None:
        reader = READERS["md" if options.text_format == "markdown" else "html"]
        parsed = reader.load().from_text(text, options)
        if options.title_field != "none":
            title = title or parsed.title
    return {
        **(content_of(parsed, options) if parsed else {"text": text}),
        "sentences": found.get("sentences"),
        "summaries": summaries,
        "extract": found.get("extract"),
        "title": title,
        "theme": label_of(found.get("theme")),
        "query": label_of(_text(found.get("query"), options)),
        "kept": {name: json_safe(value_at(record, find(record, name))) for name in fields.kept},
    }


def content_of(parsed: Parsed, options: ReadOptions) -> dict[str, Any]:
    """The keywords of a Document that hold what a reader found, but for the title."""
    check_size(parsed.size, options)
    text, blocks = parsed.laid_out()
    return {"text": text, "marked_blocks": blocks, "notes": parsed.notes}


def meets_conditions(record: Record, fields: Fields) -> bool:
    """Whether `--where` lets a record in. A field that it lacks is null."""
    for conditions in fields.conditions:
        value = _text(value_at(record, find(record, conditions.name)), fields.options)
        if not conditions.are_met_by(value if isinstance(value, Decimal) else json_safe(value)):
            return False
    return True


def json_safe(value: Any) -> Any:
    """The nearest value that JSON can hold."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(key): json_safe(inner) for key, inner in value.items()}
        case list() | tuple():
            return [json_safe(inner) for inner in value]
        case bytes():
            return base64.b64encode(value).decode()
        case date() | time():
            return value.isoformat()
    return str(value)


def _text(value: Any, options: ReadOptions) -> Any:
    if isinstance(value, bytes):  # some warehouses store their strings as binary
        return decode_value(value, options)
    return None if isinstance(value, float) and math.isnan(value) else value


def label_of(value: Any) -> Any:
    """A number or a date as the string that a person would type. Other values stay as they are."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        if math.isnan(value):
            return None
        # A column of whole numbers with a gap turns to floats, which are exact only so far.
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, int | Decimal | UUID | date) and not isinstance(value, bool):
        return str(json_safe(value))
    return value
