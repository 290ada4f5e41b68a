"""What is fitted before any weight: the bins, and the expected reference."""

import logging
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.method import Method
from structsum.learning.sampling import Draw
from structsum.learning.shard import Corpus, Shard
from structsum.scoring.encoder import Encoder
from structsum.scoring.expected import counts
from structsum.scoring.expected.reference import ExpectedReference, fit_expected_reference
from structsum.scoring.space import fit_edges

# Set on validation data.
INIT_DOCUMENTS = 100  # what the networks of `init` count as
_CLEARLY = 0.002  # of the log loss; counts in another language neither help nor hurt

log = logging.getLogger(__name__)


def fit_encoder(corpus: Corpus, drawn: Draw, method: Method, init: Encoder | None) -> Encoder:
    """Fit an encoder. With `init`, keep its bins and go on from its expected reference."""
    spec = method.spec
    encoder = init or Encoder(
        spec.space, fit_edges(spec.space.features, drawn.sample), spec.counts_concepts_once
    )
    if spec.expects_reference and drawn.training.labels == "summaries":
        return replace(encoder, expected=_fit_expected(corpus, drawn, encoder.expected))
    return encoder


def _fit_expected(corpus: Corpus, drawn: Draw, init: ExpectedReference | None) -> ExpectedReference:
    """The counts come from the whole corpus, and the networks from the sample."""
    log.info("learning what references hold")
    subset, earlier = drawn.training, init.counts if init else None
    held = reduce(add, corpus.ask(Shard.count_documents, subset))
    rates = counts.class_rates(map(Batch.bare, drawn.sample))

    def counted(kept: np.ndarray) -> counts.NgramCounts:
        by_fold = reduce(add, corpus.ask(Shard.count_folds, subset, kept, rates))
        return counts.NgramCounts.of_folds(kept, by_fold)

    if earlier:
        own = counted(counts.commonest(held, earlier))
        both = own.plus(earlier)
        if _foretells_better(both, own, drawn.sample, rates):
            step = drawn.size / (drawn.size + INIT_DOCUMENTS)
            return fit_expected_reference(drawn.sample, both, subset.seed, init, step)
        log.info("init's references are unlike these, so what they hold is learned afresh")
    return fit_expected_reference(drawn.sample, counted(counts.commonest(held)), subset.seed)


def _foretells_better(
    both: counts.NgramCounts, own: counts.NgramCounts, sample: list[Batch], rates: np.ndarray
) -> bool:
    """Whether `init`'s counts help to foretell the new references.

    Thousands of documents from another field would otherwise drown a few dozen from this one.
    """
    with_init, alone = (
        sum(each.log_loss(batch.bare(), rates) for batch in sample) for each in (both, own)
    )
    return with_init < alone * (1 - _CLEARLY)
