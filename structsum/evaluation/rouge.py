"""ROUGE-1, -2, -L and -Lsum as `rouge-score` computes them, and ROUGE-W-1.2 as ROUGE-1.5.5 does.

Both of those drop every letter outside ASCII. Here all scripts are words, and a word is the same
whether its accents are composed or not, and with or without ligatures and soft hyphens.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from structsum.core.errors import UsageError
from structsum.evaluation.extracts import fraction, with_fmeasure
from structsum.evaluation.matching import TABLE_CELLS, count_in_order, count_shared
from structsum.kernels import ragged
from structsum.text.characters import encode
from structsum.text.languages import ENGLISH, checked_language, stemmer_of, tokenize_in
from structsum.text.sentences import sentence_spans
from structsum.text.tokens import Tokens
from structsum.version import __version__

MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum", "rougeW")
RUN_EXPONENT = 1.2
_DOCUMENTS_AT_ONCE = 512


class Score(NamedTuple):
    precision: float
    recall: float
    fmeasure: float


class _Texts(NamedTuple):
    """Candidates and references end to end, as `matching` takes them."""

    words: np.ndarray  # (words,) their stems, numbered from 0
    sentences: np.ndarray  # (sentences + 1,) offsets into words
    texts: np.ndarray  # (texts + 1,) offsets into sentences
    pairs: np.ndarray  # (references, 2) the numbers of a candidate and of a reference


def rouge(
    candidate: str,
    references: str | Sequence[str],
    *,
    stem: bool = True,
    split_summaries: bool = False,
    language: str | None = None,
) -> dict[str, Score]:
    """Score a summary by rouge1, rouge2, rougeL, rougeLsum and rougeW, each from 0 to 1.

    Args:
        candidate: The summary to score. For rougeLsum and rougeW, a line is a sentence.
        references: One reference, or several. Each measure takes the one with the best F.
        stem: Whether to compare words by their stems.
        split_summaries: Whether to find the sentences within each line too.
        language: An ISO 639-1 code, for that language's Snowball stems in place of Porter's
            English ones. Stop words count either way.

    Returns:
        By measure, its `precision`, `recall` and `fmeasure`.

    Raises:
        StructsumError: There is no reference, a text is no string, or the language is unknown.

    Example:
        >>> rouge("The river rose.", ["The river rose fast."])["rouge1"].recall
        0.75
    """
    if not isinstance(candidate, str):
        raise UsageError(f"the candidate must be a string, not {type(candidate).__name__}")
    if isinstance(references, str):
        references = [references]
    if not isinstance(references, Sequence) or not all(isinstance(r, str) for r in references):
        raise UsageError("the references must be a list of strings")
    scores = rouge_scores(
        [candidate],
        [references],
        stem=stem,
        split_summaries=split_summaries,
        language=checked_language(language),
    )
    return dict(zip(MEASURES, map(Score._make, scores[0].tolist()), strict=True))


def rouge_scores(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    measures: Sequence[str] = MEASURES,
    stem: bool = True,
    split_summaries: bool = False,
    language: str = ENGLISH,
) -> np.ndarray:
    """Score many summaries at once, as `rouge` scores one.

    Args:
        candidates: One summary for each document.
        references: For each document, its references.
        measures: Which of `MEASURES` to compute.
        stem: Whether to compare words by their stems.
        split_summaries: Whether to find the sentences within each line too.
        language: Whose stems.

    Returns:
        (documents, measures, 3) precision, recall and F.

    Raises:
        StructsumError: A document has no reference.
    """
    if len(candidates) != len(references) or not all(references):
        raise UsageError("every candidate needs at least one reference")
    scores = np.empty((len(candidates), len(measures), 3))
    for start in range(0, len(candidates), _DOCUMENTS_AT_ONCE):
        part = slice(start, start + _DOCUMENTS_AT_ONCE)
        texts = _lay_out(candidates[part], references[part], stem, split_summaries, language)
        owners = np.repeat(np.arange(len(candidates[part])), list(map(len, references[part])))
        for column, measure in enumerate(measures):
            scores[part, column] = _best_by_fmeasure(_SCORERS[measure](texts), owners)
    return scores


def signature(stem: bool, split_summaries: bool, language: str = ENGLISH) -> str:
    """The settings behind a score. Scores can be compared only if their signatures agree."""
    stemmer = stemmer_of(language) if stem else "none"
    named = "" if language == ENGLISH else f"|language:{language}"
    sentences = "split" if split_summaries else "lines"
    return f"stem:{stemmer}{named}|sentences:{sentences}|references:best-f|structsum:{__version__}"


def has_unsplit_sentences(summaries: Sequence[str]) -> np.ndarray:
    """(summaries,) which are one line of several sentences, and so need `split_summaries`.

    One with line breaks is taken to be split already, even if our splitter would cut more.
    """
    lines = ["" if "\n" in summary.strip() else summary for summary in summaries]
    return np.diff(sentence_spans(encode(lines), keep_datelines=True).offsets) > 1


def tokenize_sentences(
    summaries: Sequence[str], stem: bool, split_summaries: bool, language: str = ENGLISH
) -> tuple[Tokens, np.ndarray]:
    """The tokens of each sentence (some have none), and the offsets of each summary's sentences."""
    characters = encode(summaries)
    starts = [characters.offsets, np.flatnonzero(characters.codes == ord("\n"))]
    if split_summaries:
        starts.append(sentence_spans(characters, keep_datelines=True).starts)
    cuts = np.unique(np.concatenate(starts))  # no word is lost: each lies between two cuts
    tokens = tokenize_in(language, characters, cuts[:-1], cuts[1:], stem)
    return tokens, np.searchsorted(cuts, characters.offsets)


def _lay_out(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    stem: bool,
    split_summaries: bool,
    language: str,
) -> _Texts:
    numbers: dict[str, int] = {}  # several systems are scored against the same references
    pairs = [
        (numbers.setdefault(candidate, len(numbers)), numbers.setdefault(text, len(numbers)))
        for candidate, own in zip(candidates, references, strict=True)
        for text in own
    ]
    tokens, texts = tokenize_sentences(list(numbers), stem, split_summaries, language)
    return _Texts(_renumber(tokens.stems), tokens.offsets, texts, np.array(pairs))


def _renumber(values: np.ndarray) -> np.ndarray:
    return ragged.number_distinct(values, np.array([0, len(values)]))[0]


def _rouge_n(texts: _Texts, order: int) -> np.ndarray:
    ngrams = texts.words
    for last in range(1, order):
        ngrams = _renumber(ngrams[:-1].astype(np.int64) * len(ngrams) + texts.words[last:])
    offsets = texts.sentences[texts.texts]
    sizes = np.maximum(0, np.diff(offsets) - (order - 1))
    shared = count_shared(ngrams, offsets[:-1], offsets[:-1] + sizes, texts.pairs)
    return _scores_of_hits(shared, sizes, texts.pairs)


def _rouge_l(texts: _Texts) -> np.ndarray:
    """ROUGE-Lsum, with each text taken as one sentence."""
    offsets = texts.sentences[texts.texts]
    return _rouge_lsum(texts._replace(sentences=offsets, texts=np.arange(len(offsets))))


def _rouge_lsum(texts: _Texts) -> np.ndarray:
    hits, _ = count_in_order(*texts, _run_worth(texts, 1.0), TABLE_CELLS)
    return _scores_of_hits(hits, np.diff(texts.sentences[texts.texts]), texts.pairs)


def _rouge_w(texts: _Texts) -> np.ndarray:
    worth = _run_worth(texts, RUN_EXPONENT)
    _, run_worth = count_in_order(*texts, worth, TABLE_CELLS)
    # ROUGE-1.5.5 weights a reference's length twice, so even a perfect recall is below 1.
    owners = np.repeat(np.arange(len(texts.texts) - 1), np.diff(texts.texts))
    weighted = np.bincount(owners, worth[np.diff(texts.sentences)], len(texts.texts) - 1)
    sizes = np.diff(texts.sentences[texts.texts])
    candidates, references = texts.pairs.T
    precision = fraction(run_worth, sizes[candidates] ** RUN_EXPONENT)
    recall = fraction(run_worth, weighted[references] ** RUN_EXPONENT)
    return with_fmeasure(precision ** (1 / RUN_EXPONENT), recall ** (1 / RUN_EXPONENT))


def _run_worth(texts: _Texts, exponent: float) -> np.ndarray:
    # Python's power, not numpy's, whose last bit (and so a tie) depends on the processor.
    longest = np.diff(texts.sentences).max(initial=0)
    return np.array([length**exponent for length in range(longest + 1)])


def _scores_of_hits(hits: np.ndarray, sizes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    candidates, references = pairs.T
    return with_fmeasure(fraction(hits, sizes[candidates]), fraction(hits, sizes[references]))


def _best_by_fmeasure(scores: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """One row for each candidate: its first with the highest F."""
    best_first = np.lexsort((-scores[:, 2], candidates))
    return scores[best_first[np.flatnonzero(np.diff(candidates, prepend=-1))]]


_SCORERS: dict[str, Callable[[_Texts], np.ndarray]] = {
    "rouge1": partial(_rouge_n, order=1),
    "rouge2": partial(_rouge_n, order=2),
    "rougeL": _rouge_l,
    "rougeLsum": _rouge_lsum,
    "rougeW": _rouge_w,
}
