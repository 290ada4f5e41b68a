"""Files of summaries to score, or to score against."""

from typing import NamedTuple

from structsum.core.document import InputError, Reject, checked_summaries
from structsum.core.errors import StructsumError
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, has_columns
from structsum.corpus.options import ReadOptions
from structsum.corpus.records import Entry, read_entries
from structsum.corpus.single import STANDARD_INPUT, read_lines
from structsum.storage.listing import InputFile, list_files
from structsum.storage.manifest import MANIFEST, path_in, read_manifest


class Summaries(NamedTuple):
    path: str
    ids: list[str] | None  # None for plain lines
    texts: list[tuple[str, ...]]  # for each row its alternatives, none of them blank


def read_summaries(path: str, encoding: str = "utf-8") -> Summaries:
    """Read records of `id` and `summary`, an output folder of `predict`, or one summary a line."""
    options = ReadOptions(encoding=encoding, sentences_field="none", extract_field="none")
    if path == STANDARD_INPUT:
        return _lines(path, options)
    files = _files(path)
    plain = [file for file in files if not has_columns(format_of(file.path, options))]
    if plain and len(files) > 1:
        raise StructsumError(
            f"{path} has {plain[0].name} among other files; give one file of plain lines, "
            "or files of records with `id` and `summary`"
        )
    if plain:
        return _lines(plain[0].path, options)
    entries = (read_entries(FileRange(file), options, references=True) for file in files)
    records = [_record(entry) for of_file in entries for entry in of_file]
    return Summaries(path, [id for id, _ in records], [texts for _, texts in records])


def _files(path: str) -> list[InputFile]:
    files = list_files(path)
    if not any(file.name == MANIFEST for file in files):
        return files
    shards = read_manifest(path).files.get("summaries")
    if not shards:
        raise StructsumError(f"{path} holds no summaries; give an output folder of `predict`")
    return list_files([path_in(path, shard) for shard in shards])


def _lines(path: str, options: ReadOptions) -> Summaries:
    lines = read_lines(path, options)
    return Summaries(path, None, [(line,) if line.strip() else () for line in lines])


def _record(entry: Entry | Reject) -> tuple[str, tuple[str, ...]]:
    if isinstance(entry, Entry):
        try:
            return entry.id, checked_summaries(entry.values()["summaries"])
        except InputError as error:
            entry = entry.rejected(error)
    if entry.code in ("missing_field", "ambiguous_field"):  # their messages name input flags
        raise StructsumError(
            f"{entry.file}, row {entry.row}: give each record one `id` and one `summary` field"
        )
    raise StructsumError(str(entry))
