"""Read files of summaries, and pair them: records by id, plain lines by position."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from structsum.content.document import Reject, checked_summaries
from structsum.core.errors import InputError, StructsumError
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, has_columns
from structsum.corpus.options import ReadOptions
from structsum.corpus.records import Entry, read_entries
from structsum.corpus.single import STANDARD_INPUT, read_lines
from structsum.storage.listing import InputFile, list_files
from structsum.storage.manifest import MANIFEST, path_in, read_manifest


class Summaries(NamedTuple):
    """The summaries at a path: to score, or to score against."""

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


def pair(candidates: Summaries, references: Summaries) -> tuple[list[str], list[tuple[str, ...]]]:
    """Each candidate's text, and its references. Those with one id are alternatives."""
    if candidates.ids is None:
        return _by_position(candidates, len(references.texts), references.path), references.texts
    if references.ids is None:
        raise StructsumError(
            f"{candidates.path} has ids, and its order may be any, but {references.path} is plain "
            "lines; give the references as records with `id` and `summary`"
        )
    merged: dict[str, tuple[str, ...]] = {}
    for id, texts in zip(references.ids, references.texts, strict=True):
        merged[id] = merged.get(id, ()) + texts
    return candidates_for(candidates, list(merged), references.path), list(merged.values())


def candidates_for(candidates: Summaries, ids: Sequence[str], partners: str) -> list[str]:
    """One text for each id. A summary or an id with no partner is an error."""
    if candidates.ids is None:
        return _by_position(candidates, len(ids), partners)
    for place, names in ((candidates.path, candidates.ids), (partners, ids)):
        if repeated := [id for id, count in Counter(names).items() if count > 1]:
            raise StructsumError(
                f"the id {repeated[0]!r:.80} is repeated in {place}, so its partner is not known; "
                "make the ids distinct"
            )
    _check_partners(candidates.ids, candidates.path, ids, partners)
    _check_partners(ids, partners, candidates.ids, candidates.path)
    by_id = dict(zip(candidates.ids, _single_texts(candidates), strict=True))
    return [by_id[id] for id in ids]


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


def _check_partners(ids: Sequence[str], place: str, others: Sequence[str], elsewhere: str) -> None:
    known = set(others)
    if alone := [id for id in ids if id not in known]:
        raise StructsumError(
            f"{len(alone):,} of the {len(ids):,} ids in {place} have no partner in {elsewhere}, "
            f"such as {alone[0]!r:.80}; give both the same documents"
        )


def _by_position(candidates: Summaries, count: int, partners: str) -> list[str]:
    if len(candidates.texts) != count:
        raise StructsumError(
            f"{candidates.path} has {len(candidates.texts):,} lines for the {count:,} rows of "
            f"{partners}; give one line for each, or records with `id` and `summary`"
        )
    return _single_texts(candidates)


def _single_texts(candidates: Summaries) -> list[str]:
    """A candidate has no alternatives, so a list holds its sentences."""
    return ["\n".join(texts) for texts in candidates.texts]
