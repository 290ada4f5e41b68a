"""The stored form of features: one Arrow row a document, with nothing that depends on a method.

Each level of a batch is a struct of lists, and so is each family, under its versioned name.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from structsum.content.document import Document
from structsum.core.blocks import Notes
from structsum.core.errors import StructsumError
from structsum.features.batch import Batch, References, Sentences, Vocabulary, Words
from structsum.features.phrases import opening_words
from structsum.features.queries import with_queries
from structsum.features.sets import FAMILIES, families_in
from structsum.features.shapes import sentence_shapes
from structsum.features.values import Values
from structsum.kernels import ragged
from structsum.text.blocks import Blocks
from structsum.text.characters import Characters, encode
from structsum.text.languages import ENGLISH
from structsum.text.spans import Spans
from structsum.text.structure import inferred_blocks

# Version 1 is in English, and may lack `query`. Version 2 names its language. Version 3 adds
# `blocks`, `blocks_marked` and `notes`.
FORMAT_VERSIONS = ("1", "2", "3")
_OLD_SCANNED_PAGES = "structsum.scanned_pages"  # where versions 1 and 2 have that note: in `kept`
_VERSION_KEY = b"structsum_features_version"
_LANGUAGE_KEY = b"structsum_language"
_DOCUMENT_FIELDS = {
    "id": pa.string(),
    "source": pa.string(),
    "title": pa.string(),
    "theme": pa.string(),
    "text": pa.string(),
    "summaries": pa.list_(pa.string()),
    "sentences_given": pa.bool_(),
    "kept": pa.string(),  # JSON
    "query": pa.string(),
    "blocks_marked": pa.bool_(),  # by a reader, and not inferred
    "notes": pa.struct(dict.fromkeys(Notes._fields, pa.int32())),
}
_BY_QUERY = {"in_query", "singled_out"}  # these fields are found again on reading
_LEVELS: dict[str, tuple[Any, tuple]] = {
    "sentences": (Sentences, (*[pa.int32()] * 5, pa.int64(), pa.bool_())),
    "words": (Words, (pa.int32(), pa.uint8())),
    "vocabulary": (Vocabulary, (pa.int64(), pa.bool_())),
    "references": (References, (pa.int32(), pa.bool_())),
    "blocks": (
        Blocks,
        (
            pa.int32(),
            pa.int32(),
            pa.uint8(),
            pa.int32(),
            pa.int32(),
            pa.string(),
            pa.float64(),
            pa.int32(),
        ),
    ),
}


def batch_columns(families: Iterable[str]) -> list[str]:
    """The columns that `batch_from` reads."""
    return ["text", "query", "sentences_given", *_LEVELS, *families]


def schema(families: Iterable[str], language: str = ENGLISH) -> pa.Schema:
    fields = dict(_DOCUMENT_FIELDS)
    for name, (level, types) in _LEVELS.items():
        fields[name] = pa.struct(zip(level._fields[1:], map(pa.list_, types), strict=False))
    for name in families:
        fields[name] = pa.struct((each, pa.list_(pa.float32())) for each in FAMILIES[name].features)
    return pa.schema(fields, metadata={_VERSION_KEY: FORMAT_VERSIONS[-1], _LANGUAGE_KEY: language})


def to_table(documents: Sequence[Document], batch: Batch, language: str = ENGLISH) -> pa.Table:
    families = families_in(batch)
    columns = {
        name: [getattr(document, name) for document in documents]
        for name in ("id", "source", "title", "theme", "text", "summaries", "query")
    }
    columns["sentences_given"] = [document.sentences is not None for document in documents]
    columns["kept"] = [json.dumps(document.kept) for document in documents]
    columns["blocks_marked"] = [document.marked_blocks is not None for document in documents]
    columns["notes"] = [document.notes._asdict() for document in documents]
    for name in _LEVELS:
        arrays = getattr(batch, name)._asdict()
        arrays = {field: values for field, values in arrays.items() if field not in _BY_QUERY}
        columns[name] = _lists(arrays.pop("offsets"), arrays)
    for name in families:
        arrays = {each: batch.values[each] for each in FAMILIES[name].features}
        columns[name] = _lists(batch.sentences.offsets, arrays)
    return pa.table(columns, schema=schema(families, language))


def batch_from(table: pa.Table, families: Iterable[str]) -> Batch:
    _check_version(table)
    levels = {}
    for name in _LEVELS.keys() & set(table.column_names):
        level, (offsets, arrays) = _LEVELS[name][0], _arrays(table[name])
        arrays |= {field: np.zeros(offsets[-1], np.bool_) for field in _BY_QUERY & {*level._fields}}
        levels[name] = level(offsets, **arrays)
    columns = {each: row for name in families for each, row in _arrays(table[name])[1].items()}
    characters, sentences = encode(table["text"].to_pylist()), levels["sentences"]
    origins = ragged.spread(characters.offsets[:-1], sentences.offsets)
    ends = np.minimum(origins + sentences.ends, len(characters.codes))
    spans = Spans(sentences.offsets, origins + sentences.starts, ends)
    openings = opening_words(characters, spans.starts, spans.ends)
    if "blocks" not in levels:
        is_given = table["sentences_given"].to_numpy()
        levels["blocks"] = _blocks_of_old_features(characters, spans, is_given)
    queries = table["query"].to_pylist() if "query" in table.column_names else []
    language = table.schema.metadata.get(_LANGUAGE_KEY, ENGLISH.encode()).decode()
    shapes = sentence_shapes(characters, spans.starts, spans.ends)
    rows = np.array(list(columns.values()), np.float32).reshape(len(columns), len(shapes))
    values = Values(tuple(columns), rows)
    batch = Batch(**levels, openings=openings, shapes=shapes, values=values)
    return with_queries(batch, queries, language)


def documents_from(table: pa.Table) -> list[Document]:
    _check_version(table)
    offsets, arrays = _arrays(table["sentences"])
    blocks = _stored_blocks(table)
    documents = []
    stored = [name for name in table.column_names if name in _DOCUMENT_FIELDS]
    for index, row in enumerate(table.select(stored).to_pylist()):
        if row.pop("sentences_given"):
            own = slice(offsets[index], offsets[index + 1])
            spans = zip(arrays["starts"][own].tolist(), arrays["ends"][own].tolist(), strict=True)
            row["sentences"] = [row["text"][start:end] for start, end in spans]
            row["extract"] = np.flatnonzero(arrays["in_extract"][own]).tolist()
        if row.pop("blocks_marked", False):
            row["marked_blocks"] = list(blocks.rows(slice(*blocks.offsets[index : index + 2])))
        row["kept"] = json.loads(row["kept"])
        notes = row.get("notes") or {"scanned_pages": row["kept"].pop(_OLD_SCANNED_PAGES, 0)}
        documents.append(Document(**row | {"notes": Notes(**notes)}))
    return documents


def _stored_blocks(table: pa.Table) -> Blocks:
    if "blocks" not in table.column_names:
        return Blocks.of([], np.zeros(0, np.int64))
    offsets, arrays = _arrays(table["blocks"])
    return Blocks(offsets, **arrays)


def _blocks_of_old_features(
    characters: Characters, sentences: Spans, is_given: np.ndarray
) -> Blocks:
    """Inferred from the text. Their sentences stay as they are, with any speaker's label inside."""
    inferred = inferred_blocks(characters)
    inferred.speakers[:] = None
    blocks = ragged.either(inferred, Blocks.paragraphs(sentences), is_given)
    return blocks.placed(characters, sentences)


def _check_version(table: pa.Table) -> None:
    version = (table.schema.metadata or {}).get(_VERSION_KEY, b"none").decode()
    if version not in FORMAT_VERSIONS:
        raise StructsumError(
            f"these features have format version {version}, and this structsum reads"
            f" up to {FORMAT_VERSIONS[-1]}: upgrade structsum, or run featurize again"
        )


def _lists(offsets: np.ndarray, arrays: Mapping[str, np.ndarray]) -> pa.StructArray:
    bounds = pa.array(offsets, pa.int32())
    columns = (  # `from_pandas` makes a null of a time that is not known
        pa.array(each, pa.string() if each.dtype == object else None, from_pandas=True)
        for each in arrays.values()
    )
    lists = [pa.ListArray.from_arrays(bounds, column) for column in columns]
    return pa.StructArray.from_arrays(lists, list(arrays))


def _arrays(column: pa.ChunkedArray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    lists = column.combine_chunks().flatten()
    arrays = {
        field.name: values.flatten().to_numpy(zero_copy_only=False)
        for field, values in zip(column.type, lists, strict=True)
    }
    return ragged.offsets_of(pc.list_value_length(lists[0]).to_numpy()), arrays
