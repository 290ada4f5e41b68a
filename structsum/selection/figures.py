"""Figures and negations: no figure twice, and no sentence hidden by one that differs in them."""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.word_classes import classes_of
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.coverage import Coverage, like_sets
from structsum.text.hashing import EMPTY_HASH, extended
from structsum.text.tokens import NUMBER, STOP_WORD

_SMALL = "1 2 3 4 5 6 7 8 9 10 one two three four five six seven eight nine ten"
_SPELT = """
    zero eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty
    forty fifty sixty seventy eighty ninety hundred thousand million billion dozen
"""
_YEARS = " ".join(map(str, range(1900, 2100)))
_NEGATIONS = "no not never none nobody nothing t without kein keine nicht pas aucun не нет"
_LISTS = (_SMALL, _SPELT, _YEARS, _NEGATIONS)
_IS_SMALL, _IS_SPELT, _IS_YEAR, _IS_NEGATION = 1, 2, 4, 8
_POSITIVE = 2**63 - 1


class Templates(NamedTuple):
    """Sentences of one `template` differ only in their `filling`. Each is a hash: (sentences,)."""

    templates: np.ndarray  # of the content words, but for figures and negations
    fillings: np.ndarray  # of those

    def variants(self, offsets: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """(sentences,) whether another document of its group fills its template in another way."""
        numbers, firsts = ragged.number_distinct(self.templates, offsets)
        first = firsts[numbers]
        differs = (self.fillings != self.fillings[first]) & (documents != documents[first])
        return np.bincount(numbers, differs, len(firsts))[numbers] > 0


NO_TEMPLATES = Templates(*np.zeros((2, 0), np.int64))


def templates_of(batch: Batch) -> Templates:
    templates = Templates(*np.empty((2, len(batch.shapes)), np.int64))
    tokens = batch.token_offsets, batch.unigrams.at, batch.words.marks
    _fill_templates(*tokens, batch.vocabulary.stems, classes_of(batch, _LISTS), templates)
    return templates


def repeated_figures(batch: Batch) -> Coverage | None:
    """Minus how often a summary repeats a figure, or None if none can. A year is no figure."""
    size = len(batch.words.marks)
    keys, sentences, offsets = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros(len(batch) + 1, np.int64),
    )
    tokens = batch.token_offsets, batch.unigrams.at, batch.words.marks
    classes = classes_of(batch, _LISTS)
    count = _find_figures(batch.sentences.offsets, *tokens, classes, keys, sentences, offsets)
    figures, firsts = ragged.number_distinct(keys[:count], offsets)
    if len(firsts) == count:
        return None
    return like_sets(figures, sentences[:count], (0, -1), np.zeros(len(batch.shapes), np.float32))


@kernel
def _fill_templates(
    offsets: np.ndarray,
    terms: np.ndarray,
    marks: np.ndarray,
    stems: np.ndarray,
    classes: np.ndarray,
    out: Templates,
) -> None:
    for sentence in range(len(offsets) - 1):
        template = filling = EMPTY_HASH
        for token in range(offsets[sentence], offsets[sentence + 1]):
            if classes[terms[token]] or marks[token] & NUMBER:
                filling = extended(filling, stems[terms[token]])
            elif not marks[token] & STOP_WORD:
                template = extended(template, stems[terms[token]])
        out.templates[sentence], out.fillings[sentence] = template & _POSITIVE, filling


@kernel
def _find_figures(
    sentence_offsets: np.ndarray,
    token_offsets: np.ndarray,
    terms: np.ndarray,
    marks: np.ndarray,
    classes: np.ndarray,
    keys: np.ndarray,
    sentences: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Note each run of number words. A small one alone counts with its noun: "two ferries"."""
    count = 0
    for document in range(len(offsets) - 1):
        for sentence in range(sentence_offsets[document], sentence_offsets[document + 1]):
            token, stop, first = token_offsets[sentence], token_offsets[sentence + 1], count
            while token < stop:
                start, key = token, EMPTY_HASH
                while token < stop and (
                    marks[token] & NUMBER or classes[terms[token]] & (_IS_SMALL | _IS_SPELT)
                ):
                    key, token = extended(key, terms[token]), token + 1
                is_figure = token > start and not classes[terms[token - 1]] & _IS_YEAR
                if token == start + 1 and classes[terms[start]] & _IS_SMALL:
                    is_figure = token < stop and not marks[token] & STOP_WORD
                    key = extended(key, terms[min(token, stop - 1)])
                if is_figure:
                    for earlier in range(max(first, count - 32), count):
                        is_figure &= keys[earlier] != key & _POSITIVE
                    keys[count], sentences[count] = key & _POSITIVE, sentence
                    count += is_figure
                token += 1
        offsets[document + 1] = count
    return count
