"""The step of predict: a chunk of features in, its summary records and their totals out."""

from dataclasses import dataclass
from typing import Self

from pipelines.grouping import Grouping
from pipelines.records import RecordFormat
from pipelines.sources import FeatureChunk
from pipelines.tasks import ShardRows
from structsum.api import BUILT_IN, load
from structsum.content.document import with_query
from structsum.core.errors import StructsumError
from structsum.evaluation.subjects import Group
from structsum.features.queries import with_queries
from structsum.kernels import ragged
from structsum.model.content import ModelContent
from structsum.model.digesting import digest_batch
from structsum.model.model import Model
from structsum.model.summarizing import summarize_batch
from structsum.runs.assessment import Assessor
from structsum.runs.digests import assess_digests
from structsum.storage.files import absolute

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
    assessor: Assessor
    records: RecordFormat
    query: str | None  # to ask of every document, in place of its own

    def __call__(self, chunk: FeatureChunk, run_id: str) -> ShardRows:
        part, documents, batch = self._asked(chunk)
        summaries = summarize_batch(
            self._content(), documents, batch, self.assessor.budget, self.records.settings.explain
        )
        totals, rouge = self.assessor.assess(documents, batch, summaries)
        return ShardRows(part, self.records.encode(documents, summaries, rouge, run_id), totals)

    def _asked(self, chunk: FeatureChunk) -> FeatureChunk:
        if self.query is None:
            return chunk
        documents = list(with_query(self.query, chunk.documents))
        batch = with_queries(
            chunk.batch, [self.query] * len(documents), self.assessor.evaluator.language
        )
        return FeatureChunk(chunk.part, documents, batch)

    def _content(self) -> ModelContent:
        return self.model.get().in_language(self.assessor.evaluator.language).content


@dataclass(frozen=True)
class Digest(Summarize):
    """The step under `--group-by`. Its chunks hold whole groups, and each gets one record."""

    grouping: Grouping

    def __call__(self, chunk: FeatureChunk, run_id: str) -> ShardRows:
        part, documents, batch = self._asked(chunk)
        groups = [Group(*each) for each in self.grouping.groups_in(documents).items()]
        offsets = ragged.offsets_of([len(group.documents) for group in groups])
        digests = digest_batch(
            self._content(),
            documents,
            batch,
            offsets,
            self.assessor.budget,
            self.records.settings.explain,
        )
        totals, rouge = assess_digests(self.assessor, groups, batch, digests)
        return ShardRows(part, self.records.encode(groups, digests, rouge, run_id), totals)
