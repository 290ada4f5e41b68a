"""Li's subtopics (4.1.1), and the losses of coverage and balance that are defined on them.

Each sentence of the extract is a subtopic. u[j] is the sum over a summary of cover(t_j, s).
"""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.kernels.compiled import inner

NO_LOSS, COVERAGE, BALANCE, PRINTED_COVERAGE, PRINTED_BALANCE = range(5)


class Subtopics(NamedTuple):
    """Which loss to add to an objective, and each sentence's cover of its document's subtopics."""

    loss: int
    offsets: np.ndarray  # (sentences + 1,) into `covers`
    covers: np.ndarray


NO_SUBTOPICS = Subtopics(NO_LOSS, np.zeros(0, np.int64), np.zeros(0, np.float32))


def subtopics_of(batch: Batch, in_extract: np.ndarray) -> Subtopics:
    """Eq. 5: the share of each subtopic's words that each sentence holds."""
    from scipy.sparse import csr_array

    bags, documents = batch.bags, batch.sentence_documents
    shape = (len(documents), len(batch.vocabulary.stems))
    words = csr_array((np.ones(len(bags.terms), np.float32), bags.terms, bags.offsets), shape)
    topics = np.flatnonzero(in_extract)
    first_topic = np.searchsorted(topics, batch.sentences.offsets)
    offsets = ragged.offsets_of(np.diff(first_topic)[documents])
    shared = (words @ words[topics].T).tocoo()
    covers = np.zeros(offsets[-1], np.float32)
    places = offsets[shared.row] + shared.col - first_topic[documents[shared.row]]
    covers[places] = shared.data / np.diff(bags.offsets)[topics[shared.col]]
    # A sentence of stop words alone still covers its own subtopic.
    covers[offsets[topics] + ragged.places(first_topic)] = 1
    return Subtopics(NO_LOSS, offsets, covers)


@inner
def add_cover(subtopics: Subtopics, sentence: int, sign: int, covered: np.ndarray) -> None:
    if subtopics.loss != NO_LOSS:
        start = subtopics.offsets[sentence]
        for topic in range(subtopics.offsets[sentence + 1] - start):
            covered[topic] += sign * subtopics.covers[start + topic]


@inner
def loss_with(subtopics: Subtopics, sentence: int, covered: np.ndarray) -> float:
    """Eq. 7 or 8 for the summary that has u = `covered`, once `sentence` is added to it."""
    start = subtopics.offsets[sentence]
    count = subtopics.offsets[sentence + 1] - start
    cap = 1.0 if subtopics.loss in (COVERAGE, BALANCE) else np.inf
    total, squares = 0.0, 0.0
    for topic in range(count):
        cover = min(cap, covered[topic] + subtopics.covers[start + topic])
        total += cover
        squares += cover * cover
    if subtopics.loss == COVERAGE:
        return 1 - total / count
    if subtopics.loss == PRINTED_COVERAGE:
        return 1 - np.sqrt(squares)
    spread = squares - total * total / count
    return 4 * spread / count if subtopics.loss == BALANCE else spread
