"""What is fitted before any weight: the bins, and the expected reference."""

import logging
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.common import Common, confined
from structsum.learning.context import fit_context
from structsum.learning.method import Method
from structsum.learning.sampling import Draw
from structsum.learning.shard import Corpus, Shard
from structsum.scoring.encoder import Encoder
from structsum.scoring.expected import counts
from structsum.scoring.expected.reference import ExpectedReference, fit_expected_reference
from structsum.scoring.space import fit_edges

INIT_DOCUMENTS = 100  # what the networks of `init` count as; set on validation data

log = logging.getLogger(__name__)


def fit_encoder(
    corpus: Corpus, drawn: Draw, common: Common, method: Method, init: Encoder | None
) -> Encoder:
    """Fit an encoder. If `init` suits the references, keep its bins and go on from it."""
    spec = method.spec
    expected = init.expected if init else None
    if spec.expects_reference and drawn.training.labels == "summaries":
        expected, is_continued = _fit_expected(corpus, drawn, common, expected)
        if init and init.expected and not is_continued:
            log.info("init knows little of references like these, so training starts afresh")
            init = None
        if spec.reads_context:
            start = init.expected.context if init and init.expected else None
            expected = replace(expected, context=fit_context(corpus, drawn, expected, start))
    elif expected and not spec.reads_context:
        expected = replace(expected, context=None)
    edges = init.edges if init else fit_edges(spec.space.features, drawn.sample)
    return confined(Encoder(spec.space, edges, spec.counts_concepts_once, expected), common, init)


def _fit_expected(
    corpus: Corpus, drawn: Draw, common: Common, init: ExpectedReference | None
) -> tuple[ExpectedReference, bool]:
    """The expected reference, and whether it goes on from `init`.

    The counts come from the whole corpus, and the networks from the sample.
    """
    log.info("learning what references hold")
    subset = drawn.training
    rates = counts.class_rates(map(Batch.bare, drawn.sample))
    # Rare n-grams help to judge `init`, and are then forgotten.
    counted = counts.commonest(common.holders) if init else common.buckets
    by_fold = reduce(add, corpus.ask(Shard.count_folds, subset, counted, rates))
    with_rare = counts.NgramCounts.of_folds(counted, by_fold)
    own = with_rare.only(common.buckets)
    if not (init and _suits(init, with_rare, drawn.sample, rates)):
        return fit_expected_reference(drawn.sample, own, subset.seed), False
    both = own.plus(init.counts)
    both = both.only(both.buckets[counts.commonest(both.documents())])
    step = drawn.size / (drawn.size + INIT_DOCUMENTS)
    return fit_expected_reference(drawn.sample, both, subset.seed, init, step), True


def _suits(
    init: ExpectedReference, own: counts.NgramCounts, sample: list[Batch], rates: np.ndarray
) -> bool:
    """Whether `init` foretells the new references better than their own bare counts do.

    If not, its thousands of documents from another field would drown a few dozen from this one.
    """
    lead = 0.0
    for batch in map(Batch.bare, sample):
        lead += counts.log_loss(batch, own.probabilities(batch, rates))
        lead -= counts.log_loss(batch, (each[0] for each in init.probabilities(batch)))
    return lead > 0
