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
from structsum.core.errors import StructsumError
from structsum.features.batch import Batch, References, Sentences, Vocabulary, Words
from structsum.features.phrases import opening_words
from structsum.features.queries import with_queries
from structsum.features.sets import FAMILIES, families_in
from structsum.kernels import ragged
from structsum.text.characters import encode
from structsum.text.languages import ENGLISH

# Version 2 is version 1 with a language. It is written only then, so that a release which knows of
# no languages refuses those features, and still reads the rest.
FORMAT_VERSIONS = ("1", "2")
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
    "query": pa.string(),  # features from before there were queries lack this column
}
_LEVELS: dict[str, tuple[Any, tuple]] = {
    "sentences": (Sentences, (*[pa.int32()] * 5, pa.int64(), pa.bool_())),
    "words": (Words, (pa.int32(), pa.uint8())),
    "vocabulary": (Vocabulary, (pa.int64(), pa.bool_())),  # `in_query` is found again on reading
    "references": (References, (pa.int32(), pa.bool_())),
}


def batch_columns(families: Iterable[str]) -> list[str]:
    """The columns that `batch_from` reads."""
    return ["text", "query", *_LEVELS, *families]


def schema(families: Iterable[str], language: str = ENGLISH) -> pa.Schema:
    fields = dict(_DOCUMENT_FIELDS)
    for name, (level, types) in _LEVELS.items():
        fields[name] = pa.struct(zip(level._fields[1:], map(pa.list_, types), strict=False))
    for name in families:
        fields[name] = pa.struct((each, pa.list_(pa.float32())) for each in FAMILIES[name].features)
    if language == ENGLISH:
        return pa.schema(fields, metadata={_VERSION_KEY: "1"})
    return pa.schema(fields, metadata={_VERSION_KEY: "2", _LANGUAGE_KEY: language})


def to_table(documents: Sequence[Document], batch: Batch, language: str = ENGLISH) -> pa.Table:
    families = families_in(batch)
    columns = {
        name: [getattr(document, name) for document in documents]
        for name in ("id", "source", "title", "theme", "text", "summaries", "query")
    }
    columns["sentences_given"] = [document.sentences is not None for document in documents]
    columns["kept"] = [json.dumps(document.kept) for document in documents]
    for name in _LEVELS:
        arrays = getattr(batch, name)._asdict()
        arrays.pop("in_query", None)
        columns[name] = _lists(arrays.pop("offsets"), arrays)
    for name in families:
        arrays = {each: batch.values[each] for each in FAMILIES[name].features}
        columns[name] = _lists(batch.sentences.offsets, arrays)
    return pa.table(columns, schema=schema(families, language))


def batch_from(table: pa.Table, families: Iterable[str]) -> Batch:
    _check_version(table)
    levels = {}
    for name, (level, _) in _LEVELS.items():
        offsets, arrays = _arrays(table[name])
        if level is Vocabulary:
            arrays["in_query"] = np.zeros_like(arrays["in_title"])
        levels[name] = level(offsets, **arrays)
    values = {}
    for name in families:
        values.update(_arrays(table[name])[1])
    characters, sentences = encode(table["text"].to_pylist()), levels["sentences"]
    origins = ragged.spread(characters.offsets[:-1], sentences.offsets)
    ends = np.minimum(origins + sentences.ends, len(characters.codes))
    openings = opening_words(characters, origins + sentences.starts, ends)
    queries = table["query"].to_pylist() if "query" in table.column_names else []
    language = table.schema.metadata.get(_LANGUAGE_KEY, ENGLISH.encode()).decode()
    return with_queries(Batch(**levels, openings=openings, values=values), queries, language)


def documents_from(table: pa.Table) -> list[Document]:
    _check_version(table)
    offsets, arrays = _arrays(table["sentences"])
    documents = []
    stored = [name for name in table.column_names if name in _DOCUMENT_FIELDS]
    for index, row in enumerate(table.select(stored).to_pylist()):
        if row.pop("sentences_given"):
            own = slice(offsets[index], offsets[index + 1])
            spans = zip(arrays["starts"][own].tolist(), arrays["ends"][own].tolist(), strict=True)
            row["sentences"] = [row["text"][start:end] for start, end in spans]
            row["extract"] = np.flatnonzero(arrays["in_extract"][own]).tolist()
        documents.append(Document(**{**row, "kept": json.loads(row["kept"])}))
    return documents


def _check_version(table: pa.Table) -> None:
    version = (table.schema.metadata or {}).get(_VERSION_KEY, b"none").decode()
    if version not in FORMAT_VERSIONS:
        raise StructsumError(
            f"these features have format version {version}, and this structsum reads"
            f" up to {FORMAT_VERSIONS[-1]}: upgrade structsum, or run featurize again"
        )


def _lists(offsets: np.ndarray, arrays: Mapping[str, np.ndarray]) -> pa.StructArray:
    bounds = pa.array(offsets, pa.int32())
    lists = [pa.ListArray.from_arrays(bounds, values) for values in arrays.values()]
    return pa.StructArray.from_arrays(lists, list(arrays))


def _arrays(column: pa.ChunkedArray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    lists = column.combine_chunks().flatten()
    arrays = {
        field.name: values.flatten().to_numpy(zero_copy_only=False)
        for field, values in zip(column.type, lists, strict=True)
    }
    return ragged.offsets_of(pc.list_value_length(lists[0]).to_numpy()), arrays
