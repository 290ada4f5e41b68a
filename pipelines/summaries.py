"""The step of predict: a chunk of features in, its summary records and their totals out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import pyarrow as pa

from pipelines.grouping import Grouping
from pipelines.sources import FeatureChunk
from pipelines.tasks import ShardRows
from structsum.api import BUILT_IN, load
from structsum.content.document import Document, asking
from structsum.core.errors import StructsumError, UsageError
from structsum.evaluation.rouge import Score
from structsum.features.queries import with_queries
from structsum.kernels import ragged
from structsum.model.digesting import digest_batch, digest_record
from structsum.model.model import Model
from structsum.model.parts import Parts
from structsum.model.summarizing import summarize_batch
from structsum.runs.assessment import MEASURES, Evaluator, Rouge
from structsum.runs.digests import assess_digests, cover_of
from structsum.storage.files import absolute

OUTPUT_FORMATS = ("jsonl", "parquet")


def _list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_SCORE = pa.struct(dict.fromkeys(Score._fields, _REAL))
_SENTENCE = {
    **dict.fromkeys(("index", "start", "end"), _WHOLE),
    "text": _TEXT,
    "score": _REAL,
    "rank": _WHOLE,
}
_REASONS = {
    "index": _WHOLE,
    "contributions": _list_of(name=_TEXT, value=_REAL),
    "expected_words": _list_of(word=_TEXT, probability=_REAL),
}
_COLUMNS = {
    **dict.fromkeys(("id", "status", "summary", "source", "model_id", "run_id"), _TEXT),
    "sentences": _list_of(**_SENTENCE),
    "rouge": pa.struct(dict.fromkeys(MEASURES, _SCORE)),
    "explanation": _list_of(**_REASONS),
}
_DIGEST_COLUMNS = {name: kind for name, kind in _COLUMNS.items() if name != "source"} | {
    "sentences": _list_of(**_SENTENCE, document=_WHOLE, id=_TEXT, source=_TEXT),
    "explanation": _list_of(**_REASONS, document=_WHOLE),
    "documents": _WHOLE,
}


@dataclass(frozen=True)
class RecordFormat:
    """Summary records as JSON Lines, or as an Arrow table."""

    name: str
    explained: bool
    kept_fields: tuple[str, ...]
    of_digests: bool = False
    of_queries: bool = False

    def __post_init__(self) -> None:
        if clashes := [name for name in self.kept_fields if name in _COLUMNS | self._columns]:
            raise UsageError(
                f"a summary record has its own field {clashes[0]!r}; leave it out of --keep-fields"
            )

    @property
    def _columns(self) -> dict[str, pa.DataType]:
        columns = _DIGEST_COLUMNS if self.of_digests else _COLUMNS
        return columns | {"query_matched": pa.bool_()} if self.of_queries else columns

    def encode(self, records: Sequence[dict[str, Any]]) -> bytes | pa.Table:
        if self.name == "jsonl":
            return msgspec.json.Encoder().encode_lines(records)
        columns = {
            n: kind for n, kind in self._columns.items() if self.explained or n != "explanation"
        }
        # Every shard must have one schema, and nothing says what type a kept field has.
        rows = [each | {name: _text(each[name]) for name in self.kept_fields} for each in records]
        return pa.Table.from_pylist(
            rows, pa.schema(columns | dict.fromkeys(self.kept_fields, _TEXT))
        )


def _text(value: object) -> str | None:
    return value if isinstance(value, str | None) else msgspec.json.encode(value).decode()


_loaded: dict[str, Model] = {}  # by model_id


@dataclass(frozen=True)
class SharedModel:
    """A model that travels to workers by name. Each reads it from shared storage, once."""

    name: str
    model_id: str

    @classmethod
    def of(cls, name: str, model: Model) -> Self:
        return cls(name if name in BUILT_IN else absolute(name), model.model_id)

    def get(self) -> Model:
        if self.model_id not in _loaded:
            model = load(self.name)
            if model.model_id != self.model_id:
                raise StructsumError(
                    f"a worker found another model at {self.name}: it was replaced during the run, "
                    "or the workers have another version of structsum; run again"
                )
            _loaded[self.model_id] = model
        return _loaded[self.model_id]


@dataclass(frozen=True)
class Summarize:
    model: SharedModel
    evaluator: Evaluator
    records: RecordFormat
    query: str | None  # to ask of every document, in place of its own

    def __call__(self, chunk: FeatureChunk, run_id: str) -> ShardRows:
        part, documents, batch = self._asked(chunk)
        summaries = summarize_batch(
            self._parts(), documents, batch, self.evaluator.budget, self.records.explained
        )
        totals, rouge = self.evaluator.assess(documents, batch, summaries)
        fields = [
            summary.to_dict() | {"source": document.source}
            for document, summary in zip(documents, summaries, strict=True)
        ]
        return ShardRows(part, self._encoded(documents, fields, rouge, run_id), totals)

    def _asked(self, chunk: FeatureChunk) -> FeatureChunk:
        if self.query is None:
            return chunk
        documents = list(asking(self.query, chunk.documents))
        batch = with_queries(chunk.batch, [self.query] * len(documents), self.evaluator.language)
        return FeatureChunk(chunk.part, documents, batch)

    def _parts(self) -> Parts:
        return self.model.get().in_language(self.evaluator.language).parts

    def _encoded(
        self,
        documents: Sequence[Document],
        fields: Sequence[dict[str, Any]],
        rouge: Mapping[int, Rouge],
        run_id: str,
    ) -> bytes | pa.Table:
        """Each summary's own fields, among those that every record has."""
        records = [
            {
                "id": document.id,
                **own,
                "model_id": self.model.model_id,
                "run_id": run_id,
                **{name: document.kept[name] for name in self.records.kept_fields},
            }
            for document, own in zip(documents, fields, strict=True)
        ]
        for row, scores in rouge.items():
            records[row]["rouge"] = scores
        return self.records.encode(records)


@dataclass(frozen=True)
class Digest(Summarize):
    """The step under `--group-by`. Its chunks hold whole groups, and each gets one record."""

    grouping: Grouping

    def __call__(self, chunk: FeatureChunk, run_id: str) -> ShardRows:
        part, documents, batch = self._asked(chunk)
        groups = self.grouping.groups_in(documents)
        offsets = ragged.offsets_of([len(group) for group in groups.values()])
        digests = digest_batch(
            self._parts(), documents, batch, offsets, self.evaluator.budget, self.records.explained
        )
        covers = [cover_of(name, group) for name, group in groups.items()]
        totals, rouge = assess_digests(self.evaluator, covers, documents, batch, offsets, digests)
        fields = [
            digest_record(digest, group) | {"documents": len(group)}
            for digest, group in zip(digests, groups.values(), strict=True)
        ]
        return ShardRows(part, self._encoded(covers, fields, rouge, run_id), totals)
