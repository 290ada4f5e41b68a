"""Check the input before the work starts: stop on a wrong flag, and log what will be read."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from structsum.content.document import Reject
from structsum.core.errors import InputError, StructsumError
from structsum.core.printable import printable
from structsum.corpus.conditions import parse_conditions
from structsum.corpus.fields import USUAL_NAMES, Path, field_names, find
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, has_columns
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import DOCUMENT_FORMATS
from structsum.corpus.records import Entry, read_entries

log = logging.getLogger(__name__)

_SAMPLE_ROWS = 20
_WRONG_FLAG_CODES = ("missing_field", "ambiguous_field", "wrong_sheet")


def check_fields(files: Sequence[FileRange], options: ReadOptions) -> None:
    """Log the fields that will be used. One that was asked for and is in no record is an error."""
    wanted = _asked_for(options)
    paths: dict[str, Path] = {}
    first: Entry | None = None
    complaint: Reject | None = None
    for file in files:
        if not wanted and _has_fixed_fields(file, options):  # parsing it would show nothing more
            _log_formats(files, options)
            return
        for seen, entry in enumerate(_sample(file, options), 1):
            if isinstance(entry, Reject):
                if entry.code in _WRONG_FLAG_CODES:
                    complaint = complaint or entry
                continue
            first = first or entry
            paths = entry.paths | paths
            wanted = {name: flag for name, flag in wanted.items() if not _has(entry, name)}
            if not wanted and seen >= _SAMPLE_ROWS:
                break
        if first and not wanted:
            _log_formats(files, options)
            _log_fields(paths, first, options)
            return
    if first:
        name, flag = next(iter(wanted.items()))
        fields = field_names(first.record) if _holds_all_columns(first, options) else None
        listed = f" (the first has {fields})" if fields else ""
        raise StructsumError(printable(f"no record has a field {name!r}{listed}; correct {flag}"))
    if complaint:
        raise StructsumError(str(complaint))


def training_and_held_out(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The files whose names say that they are for training, and those that say the opposite."""
    training, held_out = [], []
    for name in names:
        words = set(re.findall("[a-z]+", name.lower()))
        if words & {"test", "validation", "valid", "val", "dev"}:
            held_out.append(name)
        elif words & {"train", "training"}:
            training.append(name)
    return training, held_out


def held_out_warning(names: Sequence[str]) -> str | None:
    """What to tell someone who trains on files named `train` along with held-out ones."""
    training, held_out = training_and_held_out(names)
    if not (training and held_out):
        return None
    return printable(
        f"the input mixes {training[0]} with {held_out[0]}, so scores on the latter will be too "
        "high; give --input the training files alone"
    )


def _has_fixed_fields(file: FileRange, options: ReadOptions) -> bool:
    return format_of(file.path, options) in (*DOCUMENT_FORMATS, "mbox", "warc")


def _asked_for(options: ReadOptions) -> dict[str, str]:
    """The flag behind each field that the user named."""
    elsewhere = ("summary", "extract", "sentences") if options.references else ()
    named = {
        name: f"--{role}-field"
        for role in USUAL_NAMES
        if (name := getattr(options, f"{role}_field")) not in (None, "none")
        and role not in elsewhere
    }
    filtered = {each.name: "--where" for each in parse_conditions(options.where)}
    kept = dict.fromkeys(options.keep_fields, "--keep-fields, --group-by or --report-by")
    return kept | filtered | named


def _sample(file: FileRange, options: ReadOptions) -> Iterator[Entry | Reject]:
    """As much of a file as may show a new field: in JSON, each record has its own."""
    is_json = format_of(file.path, options) in ("jsonl", "json")
    return islice(read_entries(file, options), None if is_json else _SAMPLE_ROWS)


def _has(entry: Entry, name: str) -> bool:
    try:
        return find(entry.record, name) is not None
    except InputError as error:
        raise StructsumError(str(entry.rejected(error))) from error


def _holds_all_columns(entry: Entry, options: ReadOptions) -> bool:
    return format_of(entry.file_range.path, options) not in ("parquet", "arrow")


def _log_formats(files: Sequence[FileRange], options: ReadOptions) -> None:
    formats = Counter(format_of(file.path, options) or "unknown" for file in files)
    log.info("input files: %s", ", ".join(f"{count:,} {name}" for name, count in formats.items()))


def _log_fields(paths: dict[str, Path], first: Entry, options: ReadOptions) -> None:
    if not has_columns(format_of(first.file_range.path, options)):
        return
    used = [f"{role} = {'.'.join(paths[role])}" for role in USUAL_NAMES if role in paths]
    log.info("fields: %s", printable(", ".join(used)))
    if "id" not in paths and options.id_field is None:
        log.warning(
            "there is no id field, so ids are <file>:<row> and move when rows do; "
            "name one with --id-field"
        )
