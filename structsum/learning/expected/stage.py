"""The stage that fits the expected reference, before any weight is learned."""

import logging
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.checkpoint import StageCheckpoint
from structsum.learning.common import Common
from structsum.learning.expected.context import fit_context
from structsum.learning.expected.progress import Progress
from structsum.learning.expected.schedule import plan_steps
from structsum.learning.sampling import DataSplit
from structsum.learning.shard import Corpus, Shard
from structsum.scoring.expected import counts
from structsum.scoring.expected.reference import ExpectedReference, fit_expected_reference

INIT_DOCUMENTS = 100  # what the networks of `init` count as; set on validation data

log = logging.getLogger(__name__)


class StageResult(NamedTuple):
    expected: ExpectedReference | None
    is_continued: bool  # whether `init` suits the references, so that the rest may go on from it


@dataclass(frozen=True)
class ExpectedReferenceStage:
    """A method that has this stage expects a reference, and can fine-tune a model of its own."""

    reads_context: bool

    def fit(
        self,
        corpus: Corpus,
        split: DataSplit,
        common: Common,
        init: ExpectedReference | None,
        checkpoint: StageCheckpoint | None,
    ) -> StageResult:
        """Fit the counts, the networks of words and of pairs, and then any context network.

        Args:
            corpus: Where the training documents are.
            split: Which they are, and a sample of them.
            common: The n-grams that may be kept.
            init: What to go on from. Extracts cannot train one, so with them it stays as it is.
            checkpoint: Where to save the work so far, and to resume it from.
        """
        if split.training.labels == "extract":
            kept = replace(init, context=None) if init and not self.reads_context else init
            return StageResult(kept, is_continued=True)
        steps = plan_steps(corpus, split.training) if self.reads_context else []

        def save(progress: Progress) -> None:
            if checkpoint:
                checkpoint.save(progress.arrays)

        read = partial(Progress.from_arrays, steps=len(steps))
        if checkpoint and (progress := checkpoint.open(read)):
            log.info("resuming with what references hold already learned")
        else:
            progress = Progress(*_fit_expected(corpus, split, common, init))
            save(progress)
        expected, is_continued, _ = progress
        if init and not is_continued:
            log.info("init knows little of references like these, so training starts afresh")
        if self.reads_context:
            start = init.context if init and is_continued else None
            expected = fit_context(corpus, split, steps, progress, start, save)
        return StageResult(expected, is_continued or not init)


def _fit_expected(
    corpus: Corpus, split: DataSplit, common: Common, init: ExpectedReference | None
) -> tuple[ExpectedReference, bool]:
    """The expected reference, and whether it goes on from `init`.

    The counts come from the whole corpus, and the networks from the sample.
    """
    log.info("learning what references hold")
    subset = split.training
    rates = counts.class_rates(map(Batch.without_caches, split.sample))
    # Rare n-grams help to judge `init`, and are then forgotten.
    counted = counts.commonest(common.holders) if init else common.buckets
    by_fold = reduce(add, corpus.ask(Shard.count_folds, subset, counted, rates))
    with_rare = counts.NgramCounts.of_folds(counted, by_fold)
    own = with_rare.only(common.buckets)
    if not (init and _suits(init, with_rare, split.sample, rates)):
        return fit_expected_reference(split.sample, own, subset.seed), False
    both = own.plus(init.counts)
    both = both.only(both.buckets[counts.commonest(both.documents())])
    step = split.size / (split.size + INIT_DOCUMENTS)
    return fit_expected_reference(split.sample, both, subset.seed, init, step), True


def _suits(
    init: ExpectedReference, own: counts.NgramCounts, sample: list[Batch], rates: np.ndarray
) -> bool:
    """Whether `init` foretells the new references better than their own bare counts do.

    If not, its thousands of documents from another field would drown a few dozen from this one.
    """
    lead = 0.0
    for batch in map(Batch.without_caches, sample):
        lead += counts.log_loss(batch, own.probabilities(batch, rates))
        lead -= counts.log_loss(batch, (each[0] for each in init.probabilities(batch)))
    return lead > 0
