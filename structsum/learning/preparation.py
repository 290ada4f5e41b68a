"""What is fitted before any weight: the bins, and the expected reference."""

import logging
from functools import reduce
from operator import add

from structsum.features.batch import Batch
from structsum.learning.method import Method
from structsum.learning.sampling import Draw
from structsum.learning.shard import Corpus, Shard
from structsum.scoring.encoder import Encoder
from structsum.scoring.expected import counts
from structsum.scoring.expected.reference import ExpectedReference, fit_expected_reference
from structsum.scoring.space import fit_edges

log = logging.getLogger(__name__)


def fit_encoder(corpus: Corpus, drawn: Draw, method: Method) -> Encoder:
    spec = method.spec
    has_expected = spec.has_expected_reference(drawn.training.labels)
    expected = _fit_expected(corpus, drawn) if has_expected else None
    edges = fit_edges(spec.space.features, drawn.sample)
    return Encoder(spec.space, edges, spec.counts_concepts_once, expected)


def _fit_expected(corpus: Corpus, drawn: Draw) -> ExpectedReference:
    """The counts come from the whole corpus, and the networks from the sample."""
    log.info("learning what references hold")
    subset = drawn.training
    kept = counts.commonest(reduce(add, corpus.ask(Shard.count_documents, subset)))
    rates = counts.class_rates(map(Batch.bare, drawn.sample))
    by_fold = reduce(add, corpus.ask(Shard.count_folds, subset, kept, rates))
    return fit_expected_reference(
        drawn.sample, counts.NgramCounts.of_folds(kept, by_fold), subset.seed
    )
