"""What reading a Parquet or Arrow file takes, whichever library reads it."""

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields, Path, refuse_repeated_columns, with_partition
from structsum.corpus.file_range import FileRange, Record

ARROW_FILE_FORM = b"ARROW1"
BATCH_ROWS = 16  # few, since each may be as large as the limit allows
BYTES_PER_ROW = 64  # even a row of nulls, which takes no room, costs time


def needed_columns(
    stored: Record, names: list[str], fields: Fields, file_range: FileRange
) -> list[Path]:
    """The columns that hold a role, a kept field, or one that `--where` asks about.

    `stored` is the shape of a record, and `names` are its columns, with any repeats.
    """
    outline = with_partition(stored, fields.partition(file_range.path))
    roles = fields.paths(outline)
    fields.require(outline, roles)
    paths = [*roles.values(), *fields.other_paths(outline)]
    columns = list(dict.fromkeys(_stored(outline, path) for path in paths if path[0] in stored))
    refuse_repeated_columns(names, columns)
    return columns


def unconvertible() -> InputError:
    return InputError(
        "bad_field",
        "a value cannot be converted, such as a date past the year 9999 or a map with a "
        "repeated key; mend it, or store the column as strings",
    )


def _stored(outline: Record, path: Path) -> Path:
    """The part of a path that names a column."""
    inside = outline[path[0]]
    return path[:1] + (_stored(inside, path[1:]) if inside and path[1:] else ())
