"""What is fitted before any weight: the bins, and the expected reference."""

import logging
from functools import reduce
from operator import add

from structsum.encoding.encoder import Encoder
from structsum.encoding.space import Space, fit_edges
from structsum.expectation import counts
from structsum.expectation.expected import ExpectedReference, fit_expected_reference
from structsum.features.batch import Batch
from structsum.features.sets import FEATURE_SETS
from structsum.learning.sampling import Draw
from structsum.learning.shard import Corpus, Shard
from structsum.methods import Method

log = logging.getLogger(__name__)


def fit_encoder(corpus: Corpus, drawn: Draw, method: Method) -> Encoder:
    features = FEATURE_SETS[method.settings["features"]]
    expected = (
        _fit_expected(corpus, drawn) if method.learns_from_rouge(drawn.training.labels) else None
    )
    return Encoder(
        Space(features), fit_edges(features, drawn.sample), method.counts_concepts_once, expected
    )


def _fit_expected(corpus: Corpus, drawn: Draw) -> ExpectedReference:
    """The counts come from the whole corpus, and the networks from the sample."""
    log.info("learning what references hold")
    part = drawn.training
    kept = counts.commonest(reduce(add, corpus.ask(Shard.count_documents, part)))
    rates = counts.class_rates(map(Batch.bare, drawn.sample))
    by_fold = reduce(add, corpus.ask(Shard.count_folds, part, kept, rates))
    return fit_expected_reference(drawn.sample, counts.Counts.of_folds(kept, by_fold), part.seed)
