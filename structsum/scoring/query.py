"""A query's part of each sentence's score: BM25, spread over the neighbouring sentences."""

import numpy as np

from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.budget import AUTO, Budget
from structsum.selection.gains import values_alone
from structsum.selection.objective import NEVER, Candidates, Objective

K1, B = 1.2, 0.75  # BM25's usual constants
# These were set on validation data.
QUERY_WEIGHT = 1.0  # of a model whose file names none, so stored models depend on it
NEIGHBOURS_WEIGHT = 0.8  # an answer often follows the words of the question
LONGEST_REACH = 10  # sentences, after which a match has faded to 1/e; half that before it
REACH_FRACTION = 0.03  # of a document's sentences, where that is less
FULL_ANSWER = 20  # words; a shorter sentence gets that fraction of the relevance
SINGLED_OUT_GAIN = 3.0  # of its relevance, for a sentence by a named speaker, or the like
FAINTEST = 0.01  # relevance; what is left far from any match counts as none
USUAL_GAIN = 0.75  # times the average sentence's gap to the best, which full relevance gains
OVERTAKING = 1.5  # times its gap to the best sentence, which the most relevant one gains at least


def query_scores(
    objective: Objective,
    candidates: Candidates,
    scored: Batch | Pool,
    budget: Budget,
    weight: float,
) -> np.ndarray:
    """(sentences,) what to add to the objective's scores: 0 where a query matches nothing.

    It is the weight, times a sentence's relevance from 0 to 1, times its document's `_unit`.
    """
    batch, own = (scored.joined, scored.documents) if isinstance(scored, Pool) else (scored, scored)
    singled_out = batch.sentences.singled_out
    if not np.count_nonzero(batch.vocabulary.in_query) and not np.count_nonzero(singled_out):
        return np.zeros(len(objective.scores))
    matches = _over_largest(bm25(batch) * (candidates.eligibility != NEVER), batch)
    nearby = _over_largest(_spread_to_neighbours(matches, own), batch)
    relevance = (1 - NEIGHBOURS_WEIGHT) * matches + NEIGHBOURS_WEIGHT * nearby
    # A name narrows what the other words find, or else stands for all that its speaker says.
    has_words = batch.by_sentence(_largest(matches, batch) > 0)
    relevance = np.where(has_words, relevance * (1 + SINGLED_OUT_GAIN * singled_out), singled_out)
    relevance *= np.minimum(batch.sentences.words / FULL_ANSWER, 1)
    if budget == AUTO:  # which may stop at one sentence
        candidates = candidates._replace(allowance=Budget("sentences", 1).allowance(batch, 1))
    values = values_alone(objective, candidates)
    relevance = _over_largest(relevance * np.isfinite(values) * (relevance > FAINTEST), batch)
    return weight * relevance * batch.by_sentence(_unit(values, relevance, candidates, batch))


def bm25(batch: Batch) -> np.ndarray:
    """(sentences,) Okapi BM25 for the query, with a document's sentences as the collection."""
    bags, lengths = batch.bags, batch.sentences.lengths
    held = np.flatnonzero(batch.vocabulary.in_query[bags.terms])
    sentences, counts = ragged.owners(bags.offsets)[held], bags.counts[held]
    documents = batch.sentence_documents[sentences]
    size, tokens = (np.diff(level.offsets)[documents] for level in (batch.sentences, batch.words))
    frequency = batch.unigrams.frequency[bags.terms[held]]
    rarity = np.log1p((size - frequency + 0.5) / (frequency + 0.5))
    saturation = K1 * (1 - B + B * lengths[sentences] * size / tokens)
    return np.bincount(sentences, rarity * counts * (K1 + 1) / (counts + saturation), len(lengths))


def _spread_to_neighbours(values: np.ndarray, batch: Batch) -> np.ndarray:
    """(sentences,) the sum of the values in each one's document, fading with distance."""
    offsets = batch.sentences.offsets
    reach = np.minimum(REACH_FRACTION * np.diff(offsets).clip(1), LONGEST_REACH)
    spread = values.copy()
    _add_faded(values, offsets, np.exp(-1 / reach), spread)
    return spread


@kernel
def _add_faded(values: np.ndarray, offsets: np.ndarray, fades: np.ndarray, out: np.ndarray) -> None:
    for document, fade in enumerate(fades):
        first, last = offsets[document], offsets[document + 1] - 1
        forwards = backwards = 0.0
        for step in range(1, last - first + 1):
            forwards = (forwards + values[first + step - 1]) * fade
            backwards = (backwards + values[last - step + 1]) * fade * fade
            out[first + step] += forwards
            out[last - step] += backwards


def _unit(
    values: np.ndarray, relevance: np.ndarray, candidates: Candidates, batch: Batch
) -> np.ndarray:
    """(documents,) what full relevance is worth, in a way that suits any model, budget and text.

    It goes by how far the average sentence is behind the best one. It is more where the most
    relevant is far behind, since a question about a detail must not be answered by the lead.

    Args:
        values: (sentences,) each one's value as the first pick, or -inf if it cannot be picked.
        relevance: (sentences,) at most 1.
        candidates: A sentence that leans on another must make up for both.
        batch: The documents.
    """
    fits, offsets = np.isfinite(values), batch.sentences.offsets
    behind = np.zeros(len(values))
    behind[fits] = batch.by_sentence(_largest(values, batch))[fits] - values[fits]
    average = ragged.sums(behind, offsets) / np.maximum(ragged.sums(fits, offsets), 1)
    behind += np.append(behind, 0)[candidates.leans_on]
    unit = np.maximum(USUAL_GAIN * average, OVERTAKING * _largest(behind * (relevance == 1), batch))
    return np.where(unit > 0, unit, 1)


def _largest(values: np.ndarray, batch: Batch) -> np.ndarray:
    largest = np.full(len(batch), -np.inf)
    np.maximum.at(largest, batch.sentence_documents, values)
    return largest


def _over_largest(values: np.ndarray, batch: Batch) -> np.ndarray:
    largest = batch.by_sentence(_largest(values, batch))
    return values / np.where(largest > 0, largest, 1)
