"""A corpus made ready for an experiment, and the trial of one method on one of its folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.core.errors import CollapseError, StructsumError
from structsum.core.folding import folded, on_one_line
from structsum.evaluation.evaluator import Evaluator
from structsum.evaluation.qualities import QUALITIES, quality_scores
from structsum.evaluation.rouge import MEASURES, Score
from structsum.experiment.comparisons import System
from structsum.experiment.folds import Fold
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.learning.config import TrainingConfig
from structsum.learning.extracts import derived_extracts
from structsum.learning.training import train_batch
from structsum.methods import parse_method, untrained_model
from structsum.model.model import Model
from structsum.model.summarizing import summarize_batch
from structsum.selection.budget import Budget
from structsum.text.spans import count_words

SCORES = (
    *(f"{measure}_{part}" for measure in (*MEASURES, "extract") for part in Score._fields),
    *QUALITIES,
    "words",
)


@dataclass(frozen=True)
class ExperimentSettings:
    """What all the methods of an experiment share."""

    budget: Budget
    labels: str
    seed: int = 0
    evaluator: Evaluator = field(default_factory=Evaluator)


class FoldResult(NamedTuple):
    """What a system made of one fold's test documents."""

    texts: list[str]
    chosen: list[list[int]] | None  # None if the summaries are not made of the sentences
    scores: np.ndarray  # (documents, SCORES) NaN where one cannot be measured
    c: float | None = None
    gap: float | None = None  # where the cutting-plane solver stopped
    model_id: str | None = None


@dataclass(frozen=True)
class PreparedCorpus:
    """An experiment's documents, featurized once, with their extracts and folds."""

    settings: ExperimentSettings
    documents: Sequence[Document]
    batch: Batch
    extracts: Sequence[Sequence[int]]  # given, or derived from the written summaries
    folds: Sequence[Fold]
    validation: np.ndarray  # indices of the documents that c is chosen on

    @classmethod
    def prepare(
        cls,
        settings: ExperimentSettings,
        documents: Sequence[Document],
        families: Sequence[str],
        folds: Sequence[Fold],
        validation: np.ndarray,
    ) -> "PreparedCorpus":
        """Featurize the documents, once for all methods."""
        parts = batches_for(families, documents)
        batch = Batch.join([featurize(part, families) for part in parts])
        extracts: Sequence[Sequence[int]]
        if settings.labels == "extract":
            extracts = [document.extract or () for document in documents]
        else:
            extracts = derived_extracts(batch, settings.budget)
        return cls(settings, documents, batch.without_caches(), extracts, folds, validation)

    @property
    def tested(self) -> np.ndarray:
        """(tested documents,) their indices, fold after fold, as a system's results have them."""
        return np.concatenate([fold.test for fold in self.folds])

    def trial(self, system: System, fold: Fold) -> FoldResult | None:
        """Train a method and score its summaries. None means that it learned nothing."""
        try:
            model = self._model(system, fold)
        except CollapseError:
            return None
        except StructsumError as error:
            raise StructsumError(f"{system.name} cannot be trained: {error}") from error
        documents = [self.documents[index] for index in fold.test]
        batch = self.batch.take(fold.test)
        summaries = summarize_batch(model.content, documents, batch, self.settings.budget)
        texts = [summary.text for summary in summaries]
        chosen = [[sentence.index for sentence in summary.sentences] for summary in summaries]
        solves = model.record.get("solves")
        _, gap = solves[-1][-1] if solves else (None, None)
        scores = self._scores(fold, texts, chosen)
        return FoldResult(texts, chosen, scores, model.record.get("c"), gap, model.model_id)

    def assess(self, summaries: Sequence[str]) -> list[FoldResult]:
        """Score another tool's summaries, given by document, on every fold."""
        results = []
        for fold in self.folds:
            texts = [summaries[index] for index in fold.test]
            chosen = self._locate(fold, texts)
            results.append(FoldResult(texts, chosen, self._scores(fold, texts, chosen)))
        return results

    def _model(self, system: System, fold: Fold) -> Model:
        if not parse_method(system.name).trained:
            return untrained_model(system.name)
        # Choosing c on the validation documents would make a small training set a larger one.
        validates = len(self.validation) > 0 and not system.small
        settings = self.settings
        return train_batch(
            self.batch.take(fold.small if system.small else fold.train),
            TrainingConfig(
                parse_method(system.name), settings.budget, settings.labels, settings.seed
            ),
            self.batch.take(self.validation) if validates else None,
        )

    def _scores(self, fold: Fold, texts: list[str], chosen: list[list[int]] | None) -> np.ndarray:
        evaluator = self.settings.evaluator
        extracts = [self.extracts[index] for index in fold.test]
        extract_texts = [self._text_of(*each) for each in zip(fold.test, extracts, strict=True)]
        references: list[Sequence[str]]
        if self.settings.labels == "extract":
            references = [[text] for text in extract_texts]
        else:
            references = [self.documents[index].summaries for index in fold.test]
        rouge, agreement = evaluator.evaluate(texts, references, chosen, extracts)
        if agreement is None:
            agreement = np.full((len(texts), len(Score._fields)), np.nan)
        said = texts  # a speaker's name that comes again is no redundancy, so it is left out
        if chosen is not None:
            said = [self._text_of(*each) for each in zip(fold.test, chosen, strict=True)]
        qualities = quality_scores(said, extract_texts, split_summaries=evaluator.split_summaries)
        return np.column_stack(
            [rouge.reshape(len(texts), -1), agreement, qualities, count_words(texts)]
        )

    def _locate(self, fold: Fold, texts: list[str]) -> list[list[int]] | None:
        """The indices of the summaries' lines, if every line is a sentence of its document."""
        chosen = []
        for index, text in zip(fold.test, texts, strict=True):
            indices = self._indices_by_line(index)
            lines = [folded(line) for line in text.split("\n") if line.strip()]
            if not set(lines).issubset(indices):
                return None
            chosen.append(sorted(indices[line] for line in lines))
        return chosen

    def _indices_by_line(self, document: int) -> dict[str, int]:
        """A line of a summary is a sentence, with or without its speaker's name before it."""
        first, stop = self.batch.sentences.offsets[document : document + 2]
        speakers = self.batch.blocks.speakers[self.batch.sentence_blocks[first:stop]]
        indices: dict[str, int] = {}
        for index, sentence in enumerate(self._sentences(document)):
            indices.setdefault(sentence, index)
            if speakers[index]:
                indices.setdefault(f"{speakers[index]}: {sentence}", index)
        return indices

    def _text_of(self, document: int, indices: Sequence[int]) -> str:
        sentences = self._sentences(document)
        return "\n".join(sentences[index] for index in indices)

    def _sentences(self, document: int) -> list[str]:
        """A document's sentences, each as it would stand in a summary."""
        text, spans = self.documents[document].text, self.batch.sentences
        rows = range(spans.offsets[document], spans.offsets[document + 1])
        return [on_one_line(text[spans.starts[row] : spans.ends[row]]) for row in rows]
