"""The only documents that the coordinator holds: a bounded sample, and the held-out ones."""

import logging
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from structsum.core.errors import StructsumError
from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.learning.shard import Corpus, Shard, Subset, lowest_rows

HELD_OUT_FRACTION = 0.1
MOST_HELD_OUT = 1000, 2_000_000  # documents, tokens
MOST_SAMPLED = 4000, 3_000_000
_BATCH_TOKENS = 150_000

log = logging.getLogger(__name__)


class DataSplit(NamedTuple):
    """How a corpus is divided for training."""

    training: Subset
    size: int  # of the training subset
    sample: list[Batch]  # of the training subset
    held_out: list[Batch]

    @property
    def sample_size(self) -> int:
        return sum(map(len, self.sample))


def split_data(corpus: Corpus, labelled: Subset, size: int, validation: Corpus | None) -> DataSplit:
    """Hold out the validation documents if there are any, or else a tenth of the corpus."""
    if validation is None:
        count = min(int(size * HELD_OUT_FRACTION), MOST_HELD_OUT[0])
        held_out, line = _lowest(corpus, labelled, count, MOST_HELD_OUT[1])
        training, size = labelled._replace(low=line), size - sum(map(len, held_out))
    else:
        held_out, training = _first(validation, labelled, *MOST_HELD_OUT), labelled
        if not held_out:
            raise StructsumError(f"no validation document has {labelled.labels}: check its fields")
        keys = np.concatenate([labelled.sampling_keys(batch) for batch in held_out])
        if copies := sum(corpus.ask(Shard.count_copies, labelled, keys)):
            log.warning(
                "%s training documents are also in the validation data, which flatters the "
                "held-out scores; remove them from one of the two",
                f"{copies:,}",
            )
    return DataSplit(training, size, _first(corpus, training, *MOST_SAMPLED), held_out)


def unsplit(corpus: Corpus, labelled: Subset, size: int) -> DataSplit:
    """Hold nothing out."""
    return DataSplit(labelled, size, _first(corpus, labelled, *MOST_SAMPLED), [])


def _first(corpus: Corpus, subset: Subset, documents: int, tokens: int) -> list[Batch]:
    """The documents with the lowest keys, up to the limits, and at least one if there is any."""
    return _lowest(corpus, subset, documents, tokens, at_least_one=True)[0]


def _lowest(
    corpus: Corpus, subset: Subset, documents: int, tokens: int, at_least_one: bool = False
) -> tuple[list[Batch], int]:
    """The documents with the lowest keys, in order of key, and the key that ends them."""
    keys, sizes = lowest_rows(
        list(corpus.ask(Shard.lowest_keys, subset, documents + 1)), documents + 1
    ).T
    count = min(documents, int(np.sum(np.cumsum(sizes) <= tokens)))
    line = int(keys[count]) if count < len(keys) else subset.high
    if at_least_one and len(keys):
        line = max(line, int(keys[0]) + 1)
    found = list(chain.from_iterable(corpus.ask(Shard.documents, subset._replace(high=line))))
    if not found:
        return [], line
    whole = Batch.join(found)
    labels = ragged.sums(whole.references.terms, whole.references.offsets)
    order = np.lexsort((labels, subset.sampling_keys(whole)))
    filled = np.cumsum(np.diff(whole.words.offsets)[order]) // _BATCH_TOKENS
    bounds = [0, *np.flatnonzero(np.diff(filled)) + 1, len(order)]
    return [whole.take(order[start:stop]) for start, stop in pairwise(bounds)], line
