"""The summary record, as JSON Lines or as a table for Parquet. docs/commands.md describes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import pyarrow as pa

from structsum.content.summary import Summary
from structsum.core.errors import UsageError
from structsum.evaluation.rouge import Score
from structsum.evaluation.subjects import Group, Subject
from structsum.model.digesting import digest_record
from structsum.runs.assessment import MEASURES, Rouge
from structsum.runs.kept_values import JSON_FIELDS, as_strings
from structsum.runs.settings import PredictSettings

Record = dict[str, Any]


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
_CITATION = {"document": _WHOLE, "id": _TEXT, "source": _TEXT, "title": _TEXT}
_PLACE = {"section": _TEXT, "page": _WHOLE, "speaker": _TEXT, "time": _REAL}
_REASONS = {
    "index": _WHOLE,
    "contributions": _list_of(name=_TEXT, value=_REAL),
    "expected_words": _list_of(word=_TEXT, probability=_REAL),
}
_COLUMNS = {
    **dict.fromkeys(("id", "status", "summary", "source", "model_id", "run_id"), _TEXT),
    "sentences": _list_of(**_SENTENCE, **_PLACE),
    "rouge": pa.struct(dict.fromkeys(MEASURES, _SCORE)),
    "explanation": _list_of(**_REASONS),
}
_RISK = {"risk": _REAL, "flaws": pa.list_(_TEXT)}
_DIGEST_COLUMNS = {name: kind for name, kind in _COLUMNS.items() if name != "source"} | {
    "sentences": _list_of(**_SENTENCE, **_CITATION, **_PLACE),
    "explanation": _list_of(**_REASONS, document=_WHOLE),
    "documents": _WHOLE,
}


@dataclass(frozen=True)
class RecordFormat:
    """Which fields a run's records have, and how they are written."""

    settings: PredictSettings
    of_queries: bool

    def __post_init__(self) -> None:
        taken = {*_COLUMNS, *self._own_columns, JSON_FIELDS}
        if clashes := [name for name in self._kept_fields if name in taken]:
            raise UsageError(
                f"a summary record has its own field {clashes[0]!r}; leave it out of --keep-fields"
            )

    def encode(
        self,
        subjects: Sequence[Subject],
        summaries: Sequence[Summary],
        rouge: Mapping[int, Rouge],
        run_id: str,
    ) -> bytes | pa.Table:
        """The records of some documents or groups. `rouge` has the scores of some, by index."""
        records = [self._record(*pair, run_id) for pair in zip(subjects, summaries, strict=True)]
        for row, scores in rouge.items():
            records[row]["rouge"] = scores
        if self.settings.output_format == "jsonl":
            return msgspec.json.Encoder().encode_lines(records)
        rows = [as_strings(record, self._kept_fields) for record in records]
        return pa.Table.from_pylist(rows, self._schema)

    def _record(self, subject: Subject, summary: Summary, run_id: str) -> Record:
        record: Record = {"id": subject.id}
        if subject.title is not None:
            record["title"] = subject.title
        if isinstance(subject, Group):
            record |= _digest_fields(subject, summary, self.settings.keep_text)
        else:
            record.update(summary.to_dict(), source=subject.source)
            if self.settings.keep_text:
                record["text"] = subject.text
        record["model_id"], record["run_id"] = self.settings.model_id, run_id
        for name in self._kept_fields:  # last, to win over a title, a text or a risk of its name
            record[name] = subject.kept[name]
        return record

    @property
    def _kept_fields(self) -> tuple[str, ...]:
        return self.settings.reading.keep_fields

    @property
    def _own_columns(self) -> dict[str, pa.DataType]:
        """Those that no kept field may replace."""
        columns = _DIGEST_COLUMNS if self.settings.group_by else _COLUMNS
        return columns | {"query_matched": pa.bool_()} if self.of_queries else columns

    @property
    def _schema(self) -> pa.Schema:
        """It depends on the settings alone, so that all of a run's shards have the same."""
        settings, kept = self.settings, dict.fromkeys(self._kept_fields, _TEXT)
        columns = self._own_columns | kept | {"title": _TEXT} | _RISK
        if not settings.explain:
            del columns["explanation"]
        if settings.keep_text:
            columns |= {"texts": pa.list_(_TEXT)} if settings.group_by else {"text": _TEXT}
        if kept:
            columns |= kept | {JSON_FIELDS: pa.list_(_TEXT)}
        return pa.schema(columns)


def _digest_fields(group: Group, digest: Summary, keep_text: bool) -> Record:
    fields = digest_record(digest, group.documents)
    fields["documents"] = len(group.documents)
    for sentence in fields["sentences"]:
        if title := group.documents[sentence["document"]].title:
            sentence["title"] = title
    return fields | {"texts": [each.text for each in group.documents]} if keep_text else fields
