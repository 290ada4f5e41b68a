"""Statistics of what a corpus holds to learn from. Those of shards add up."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.text.hashing import scrambled

LABELS = ("extract", "summaries")


def is_labelled(batch: Batch, labels: str) -> np.ndarray:
    """(documents,) whether each has a reference of this kind to learn from."""
    if labels == "extract":
        return batch.extract_sizes > 0
    has_words = np.diff(batch.references.offsets) > batch.reference_counts
    return has_words & (np.diff(batch.words.offsets) > 0)


@dataclass
class CorpusStats:
    """`sizes` counts, for each kind of labels, the documents by their reference's sentences."""

    documents: int = 0
    digest: int = 0  # of the texts, their labels and queries, in any order
    sizes: dict[str, Counter[int]] = field(default_factory=lambda: {x: Counter() for x in LABELS})

    @classmethod
    def of(cls, batch: Batch) -> "CorpusStats":
        references, sentences = batch.references, batch.sentences
        written = ragged.sums(references.opens_sentence, references.offsets)
        sizes = {
            "extract": batch.extract_sizes,
            "summaries": np.rint(written / np.maximum(batch.reference_counts, 1)).astype(int),
        }
        labelled = ragged.sums(references.terms + 3, references.offsets) + ragged.sums(
            sentences.in_extract * (batch.positions + 1), sentences.offsets
        )
        words = batch.vocabulary
        labelled += ragged.sums(words.in_query * (ragged.places(words.offsets) + 1), words.offsets)
        return cls(
            len(batch),
            sum(scrambled(batch.digests ^ labelled.astype(np.int64)).tolist()),
            {x: Counter(sizes[x][is_labelled(batch, x)].tolist()) for x in LABELS},
        )

    def __add__(self, other: "CorpusStats") -> "CorpusStats":
        sizes = {labels: self.sizes[labels] + other.sizes[labels] for labels in LABELS}
        return CorpusStats(self.documents + other.documents, self.digest + other.digest, sizes)

    def labelled(self, labels: str) -> int:
        return self.sizes[labels].total()

    def median_size(self, labels: str) -> int:
        """The references' median number of sentences."""
        sizes, times = zip(*sorted(self.sizes[labels].items()), strict=True)
        return max(1, sizes[np.searchsorted(np.cumsum(times), sum(times) / 2)])
