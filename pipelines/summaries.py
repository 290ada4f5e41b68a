"""The step of predict: a chunk of features in, its summary records and their totals out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import pyarrow as pa

from pipelines.shards import ShardRows
from pipelines.sources import FeatureChunk
from structsum.api import BUILT_IN, load
from structsum.core.errors import StructsumError, UsageError
from structsum.evaluation.rouge import Score
from structsum.evaluation.run_scores import MEASURES, Scoring
from structsum.model.model import Model
from structsum.model.summarizing import summarize_batch
from structsum.storage.files import absolute

OUTPUT_FORMATS = ("jsonl", "parquet")


def _list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_SCORE = pa.struct(dict.fromkeys(Score._fields, _REAL))
_COLUMNS = {
    **dict.fromkeys(("id", "status", "summary", "source", "model_id", "run_id"), _TEXT),
    "sentences": _list_of(
        index=_WHOLE, start=_WHOLE, end=_WHOLE, text=_TEXT, score=_REAL, rank=_WHOLE
    ),
    "rouge": pa.struct(dict.fromkeys(MEASURES, _SCORE)),
    "explanation": _list_of(
        index=_WHOLE,
        contributions=_list_of(name=_TEXT, value=_REAL),
        expected_words=_list_of(word=_TEXT, probability=_REAL),
    ),
}


@dataclass(frozen=True)
class RecordFormat:
    """Summary records as JSON Lines, or as an Arrow table."""

    name: str
    explained: bool
    kept_fields: tuple[str, ...]

    def __post_init__(self) -> None:
        if clashes := [name for name in self.kept_fields if name in _COLUMNS]:
            raise UsageError(
                f"a summary record has its own field {clashes[0]!r}; leave it out of --keep-fields"
            )

    def encode(self, records: Sequence[dict[str, Any]]) -> bytes | pa.Table:
        if self.name == "jsonl":
            return msgspec.json.Encoder().encode_lines(records)
        columns = {n: kind for n, kind in _COLUMNS.items() if self.explained or n != "explanation"}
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
    scoring: Scoring
    records: RecordFormat

    def __call__(self, chunk: FeatureChunk, run_id: str) -> ShardRows:
        part, documents, batch = chunk
        summaries = summarize_batch(
            self.model.get().in_language(self.scoring.language).parts,
            documents,
            batch,
            self.scoring.budget,
            self.records.explained,
        )
        totals, rouge = self.scoring.assess(documents, batch, summaries)
        records = [
            {
                "id": document.id,
                **summary.to_dict(),
                "source": document.source,
                "model_id": self.model.model_id,
                "run_id": run_id,
                **{name: document.kept[name] for name in self.records.kept_fields},
            }
            for document, summary in zip(documents, summaries, strict=True)
        ]
        for row, scores in rouge.items():
            records[row]["rouge"] = scores
        return ShardRows(part, self.records.encode(records), totals)
