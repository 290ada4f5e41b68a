"""How many documents hold each n-gram, and whether they are more than copies of a few."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels.compiled import kernel
from structsum.scoring.expected.counts import BUCKETS, buckets_by_order, commonest
from structsum.text.hashing import scrambled

FEWEST_HOLDERS = 10  # docs/training.md promises it


@dataclass(frozen=True)
class Holders:
    """Those of shards add up, in any order.

    Each document sets one of a bucket's 64 bits, by a hash of its first sentence with the n-gram.
    Ten bits are therefore ten documents and ten different sentences, however often a text was
    copied, quoted or edited elsewhere. Two sentences may share a bit, which errs on the safe side.
    """

    documents: np.ndarray  # (BUCKETS,)
    sentence_bits: np.ndarray  # (BUCKETS,)

    @classmethod
    def of(cls, batches: Iterable[Batch]) -> "Holders":
        documents, sentence_bits = np.zeros(BUCKETS, np.int32), np.zeros(BUCKETS, np.int64)
        for batch in batches:
            bits = 1 << scrambled(batch.sentences.fingerprints) % 64
            for ngrams, buckets in buckets_by_order(batch):
                _add(buckets, bits.take(ngrams.first_sentence), documents, sentence_bits)
        return cls(documents, sentence_bits)

    def __add__(self, other: "Holders") -> "Holders":
        return Holders(self.documents + other.documents, self.sentence_bits | other.sentence_bits)

    def common(self) -> np.ndarray:
        """The commonest buckets, in ascending order, of those with FEWEST_HOLDERS."""
        buckets = commonest(self.documents)
        distinct = np.bitwise_count(self.sentence_bits[buckets].view(np.uint64))
        return buckets[distinct >= FEWEST_HOLDERS]


def stems_in(batches: Iterable[Batch], buckets: np.ndarray) -> np.ndarray:
    """The batches' distinct stems that fall in these buckets, in ascending order."""
    is_wanted, stems = np.zeros(BUCKETS, np.bool_), np.zeros(0, np.int64)
    is_wanted[buckets] = True
    for batch in batches:
        [(_, own), _] = buckets_by_order(batch)
        stems = np.union1d(stems, batch.vocabulary.stems[is_wanted[own]])
    return stems


@kernel
def _add(
    buckets: np.ndarray, bits: np.ndarray, documents: np.ndarray, sentence_bits: np.ndarray
) -> None:
    for ngram in range(len(buckets)):
        documents[buckets[ngram]] += 1
        sentence_bits[buckets[ngram]] |= bits[ngram]
