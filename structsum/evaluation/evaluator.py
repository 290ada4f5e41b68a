"""The one evaluator of summaries: `rouge`, `predict`, `compare` and `experiment` score by it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.core.folding import on_one_line
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import (
    MEASURES,
    Score,
    has_unsplit_sentences,
    rouge_scores,
    signature,
)
from structsum.evaluation.subjects import Subject
from structsum.text.languages import ENGLISH


class Evaluation(NamedTuple):
    """The precision, recall and F of some summaries."""

    rouge: np.ndarray  # (summaries, measures, 3)
    extract: np.ndarray | None  # (summaries, 3) of the chosen sentences, where those are known


@dataclass(frozen=True, kw_only=True)
class Evaluator:
    """How summaries are compared with their references.

    Attributes:
        stem: Whether words are compared by their stems.
        split_summaries: Whether a line that holds several sentences is split.
        language: Whose stems to use.
        measures: The kinds of ROUGE to compute.
    """

    stem: bool = True
    split_summaries: bool = False
    language: str = ENGLISH
    measures: tuple[str, ...] = MEASURES

    @property
    def signature(self) -> str:
        return signature(self.stem, self.split_summaries, self.language)

    def evaluate(
        self,
        texts: Sequence[str],
        references: Sequence[Sequence[str]],
        chosen: Sequence[Sequence[int]] | None = None,
        extracts: Sequence[Sequence[int]] | None = None,
    ) -> Evaluation:
        """Score summaries.

        Args:
            texts: Each summary as its reader gets it, with any speakers' names.
            references: For each, the alternatives to score it against.
            chosen: The indices of each one's sentences.
            extracts: The indices that people chose.
        """
        rouge = rouge_scores(
            texts,
            references,
            measures=self.measures,
            stem=self.stem,
            split_summaries=self.split_summaries,
            language=self.language,
        ).reshape(len(texts), len(self.measures), len(Score._fields))
        if chosen is None or extracts is None:
            return Evaluation(rouge, None)
        return Evaluation(rouge, extract_scores(chosen, extracts))

    def count_unsplit(self, texts: Sequence[str]) -> int:
        """How many texts have several sentences on a line that will be taken as one."""
        return 0 if self.split_summaries else int(has_unsplit_sentences(texts).sum())


def references_of(subject: Subject, labels: str) -> Sequence[str]:
    """Its written summaries, or for the labels `extract` the one text of that."""
    if labels == "summaries":
        return subject.summaries
    assert isinstance(subject, Document)
    assert subject.sentences
    return ["\n".join(on_one_line(subject.sentences[index]) for index in subject.extract or ())]
