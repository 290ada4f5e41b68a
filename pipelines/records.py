"""Summary records, as JSON Lines or as an Arrow table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import pyarrow as pa

from structsum.core.errors import UsageError
from structsum.evaluation.rouge import Score
from structsum.evaluation.run_scores import MEASURES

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
