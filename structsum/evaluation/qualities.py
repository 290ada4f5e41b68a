"""Redundancy, coverage and balance: what Li et al. train for, measured on the summary itself.

A sentence is the set of its stems, without stop words. Each sentence of the reference extract is
a subtopic, and its cover is the share of its stems that the summary holds.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from structsum.evaluation.rouge import tokenize_sentences
from structsum.text.tokens import STOP_WORD

QUALITIES = ("redundancy", "coverage", "balance")


def quality_scores(
    summaries: Sequence[str], extracts: Sequence[str], *, split_summaries: bool = False
) -> np.ndarray:
    """(documents, QUALITIES) each from 0 to 1. An extract has one sentence a line.

    Redundancy is the share of the sentences' stems that an earlier sentence already had. Coverage
    is the mean cover of the subtopics, and balance is 1 minus four times its variance.
    """
    pairs = zip(_stem_sets(summaries, split_summaries), _stem_sets(extracts, False), strict=True)
    return np.reshape([_qualities(*pair) for pair in pairs], (-1, len(QUALITIES)))


def _qualities(sentences: list[set[int]], subtopics: list[set[int]]) -> tuple[float, float, float]:
    stems = set().union(*sentences)
    redundancy = 1 - len(stems) / sum(map(len, sentences)) if stems else 0
    covers = np.array([len(subtopic & stems) / len(subtopic) for subtopic in subtopics] or [0])
    return redundancy, covers.mean(), 1 - 4 * covers.var()


def _stem_sets(texts: Sequence[str], split_summaries: bool) -> list[list[set[int]]]:
    tokens, offsets = tokenize_sentences(texts, True, split_summaries)
    is_content = tokens.marks & STOP_WORD == 0
    sentences = [
        set(tokens.stems[start:end][is_content[start:end]].tolist())
        for start, end in pairwise(tokens.offsets)
    ]
    return [list(filter(None, sentences[start:end])) for start, end in pairwise(offsets)]
