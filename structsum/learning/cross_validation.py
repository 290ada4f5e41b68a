"""Holding every document out once, where there are too few to set some aside."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from structsum.core.errors import CollapseError
from structsum.features.batch import Batch
from structsum.learning.common import Common
from structsum.learning.fitting import Learner
from structsum.learning.sampling import DataSplit, unsplit
from structsum.learning.shard import LocalCorpus
from structsum.learning.validation import Fold
from structsum.model.content import System
from structsum.scoring.scorers import LEAD
from structsum.selection.rules import Rules

FOLDS = 5

log = logging.getLogger(__name__)


def cross_validation(learner: Learner, split: DataSplit) -> list[Fold]:
    """Fit without each fold of the split's sample, in this process. One text gives no folds."""
    documents = Batch.join(split.sample)
    texts, copies = np.unique(split.training.sampling_keys(documents), return_inverse=True)
    count = min(FOLDS, len(texts))
    if count < 2:
        return []
    log.info("cross-validating on %d documents, in %d folds", len(documents), count)
    # A fold of few documents would have fewer common words than the model that it stands for.
    common = Common.of(LocalCorpus(split.sample), split.training)
    learner, folds = replace(learner, checkpoint=None, common=common), []
    for fold in range(count):
        is_held_out = copies % count == fold
        training = documents.take(np.flatnonzero(~is_held_out))
        corpus = LocalCorpus([training])
        own = unsplit(corpus, split.training, len(training))
        with _quiet():
            try:
                learned, prior, _ = learner.fit(corpus, own, learner.method.settings.get("c"))
            except CollapseError:  # weights of zero would repeat LEAD, and are scored so
                learned, prior = System(LEAD, Rules()), learner.init
        folds.append(Fold([documents.take(np.flatnonzero(is_held_out))], learned, prior))
    return folds


@contextmanager
def _quiet() -> Iterator[None]:
    """The rounds of models that are thrown away would bury those of the one that is kept."""
    logger = logging.getLogger(__package__)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
