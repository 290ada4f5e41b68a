"""One fit of a method to some documents: its first stage, its bins, and then its weights."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.checkpoint import Checkpoint, State
from structsum.learning.common import Common, confined, vetted
from structsum.learning.examples import examples_of
from structsum.learning.extracts import target_extracts
from structsum.learning.method import Classifier, Method, TrainingTask
from structsum.learning.sampling import DataSplit
from structsum.learning.shard import Corpus, Shard
from structsum.learning.structural import Coordinator, Trials
from structsum.learning.validation import FEWEST_TO_TELL, Validator, choose_factor
from structsum.model.content import HeldOut, System, TrainingRecord
from structsum.scoring.encoder import Encoder
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import fit_edges
from structsum.selection.budget import Budget

BATCHES_TO_CHOOSE_PRIOR = 4  # several hundred news articles

log = logging.getLogger(__name__)


class Fit(NamedTuple):
    """What was learned, and what could serve with no learning."""

    learned: System
    prior: System | None
    record: TrainingRecord


@dataclass(frozen=True)
class Learner:
    """Fits one method to any split of a corpus.

    Attributes:
        method: What to fit.
        budget: The one to train under.
        labels: `"extract"` or `"summaries"`.
        init: The model to fine-tune.
        checkpoint: Where to save the work so far.
        common: The n-grams that may be learned. By default, those common in the documents of a fit.
    """

    method: Method
    budget: Budget
    labels: str
    init: System | None = None
    checkpoint: Checkpoint | None = None
    common: Common | None = None

    def fit(
        self,
        corpus: Corpus,
        split: DataSplit,
        c: float | None,
        resumed: State | None = None,
        held_out: HeldOut | None = None,
        is_last: bool = True,
    ) -> Fit:
        """Fit to the split's training documents.

        Args:
            corpus: Where they are.
            split: Which they are. Its sample is emptied, to free its memory for the rounds.
            c: The weight of the slack, or None to have the held-out documents choose it.
            resumed: Where an interrupted fit had got to.
            held_out: The verdict of an earlier fit, for the checkpoint to keep.
            is_last: Whether the workers may let their batches go once they have encoded them.
        """
        task = self._task(corpus, split, resumed)
        if isinstance(self.method, Classifier):
            return self._fit_classifier(corpus, split, task, c)
        prior = self._prior(task, split)
        coordinator = Coordinator(task, prior)
        corpus.prepare(split.training, task, is_last)
        if resumed:
            state = self._resumed_state(coordinator, resumed)
            log.info("resuming at pass %d, round %d", len(state.solves) + 1, len(state.cuts) + 1)
        else:
            state = replace(self._first_state(coordinator, split, c), held_out=held_out)
        split.sample.clear()
        save = self.checkpoint.save if self.checkpoint else lambda state: None
        coordinator.solve_all(corpus, state, save)
        record = TrainingRecord(documents=split.size, c=state.c, solves=state.solves)
        return Fit(coordinator.system(state), prior, record)

    def fit_prior(self, corpus: Corpus, split: DataSplit) -> System:
        """All of a fit but its weights, for a method that has a prior."""
        prior = self._prior(self._task(corpus, split, None), split)
        assert prior
        return prior

    def scaled(self, c: float, documents: int, other_documents: int) -> float:
        """The c that suits another number of documents."""
        first_c = partial(self.method.first_c, labels=self.labels)
        return c * (first_c(other_documents) / first_c(documents))

    def _task(self, corpus: Corpus, split: DataSplit, resumed: State | None) -> TrainingTask:
        common, init = self.common or Common.of(corpus, split.training), self.init
        start = None
        if init:
            assert isinstance(init.scorer, LinearScorer)
            scorer = vetted(init.scorer, common)
            init, start = init._replace(scorer=scorer), scorer.encoder
        if resumed:
            encoder = resumed.encoder
        else:
            encoder = fit_encoder(corpus, split, common, self.method, start, self.checkpoint)
        if start and not np.array_equal(start.edges, encoder.edges):  # it did not suit them
            init = start = None
        if resumed:  # which may be of an earlier release
            encoder = confined(encoder, common, start)
        frozen = common.rare_features(encoder.space)
        correlation = _neighbour_correlation(split.sample) if self.labels == "extract" else 0.0
        return TrainingTask(
            self.method, encoder, self.budget, self.labels, frozen, init, correlation
        )

    def _prior(self, task: TrainingTask, split: DataSplit) -> System | None:
        """No prior has been fitted to the sample, so the sample can choose among them."""
        priors = self.method.priors(task)
        if len(priors) < 2:
            return priors[0] if priors else None
        validator = Validator(split.sample[:BATCHES_TO_CHOOSE_PRIOR], self.budget, self.labels)
        return max(priors, key=lambda prior: validator.scores(prior).mean())

    def _first_state(self, coordinator: Coordinator, split: DataSplit, c: float | None) -> State:
        trials = Trials(coordinator, split)
        c = c or self._choose_c(split, lambda: trials.system)
        if coordinator.solves == 1:
            return coordinator.first_state(c)
        # The first solve only has to choose the next targets, and a sample is enough for that.
        log.info("starting with pass 1, on a sample of %d documents", split.sample_size)
        return replace(trials.state(self.scaled(c, split.size, split.sample_size)), c=c)

    def _resumed_state(self, coordinator: Coordinator, resumed: State) -> State:
        first = coordinator.first_state(resumed.c)
        if not (resumed.solves or resumed.cuts):  # a checkpoint of another problem has no weights
            return replace(first, held_out=resumed.held_out)
        assert self.checkpoint
        self.checkpoint.check_size(resumed, len(first.start))
        return replace(resumed, encoder=first.encoder)

    def _fit_classifier(
        self, corpus: Corpus, split: DataSplit, task: TrainingTask, c: float | None
    ) -> Fit:
        if c is None and "c" in self.method.settings:
            c = self._choose_c(split, partial(_classifier_fitter, split.sample, task))
        [batches] = corpus.ask(Shard.batches, split.training)
        learned = _classifier_fitter(batches, task)(c or 0.0)
        return Fit(learned, None, TrainingRecord(documents=split.size, c=c))

    def _choose_c(self, split: DataSplit, trials: Callable[[], Callable[[float], System]]) -> float:
        """Trials run on the sample, and choose a factor that carries over to the whole corpus."""
        c = self.method.first_c(split.size, self.labels)
        validator = Validator(split.held_out, self.budget, self.labels)
        if self.init:
            validator = replace(validator, query_weight=self.init.query_weight)
        if validator.documents >= FEWEST_TO_TELL:
            log.info("choosing c on %d documents", split.sample_size)
            fit, first = trials(), self.scaled(c, split.size, split.sample_size)
            c *= choose_factor(lambda factor: validator.scores(fit(factor * first)))
        log.info("c = %g", c)
        return c


def fit_encoder(
    corpus: Corpus,
    split: DataSplit,
    common: Common,
    method: Method,
    init: Encoder | None,
    checkpoint: Checkpoint | None = None,
) -> Encoder:
    """Fit an encoder. If `init` suits the references, keep its bins and go on from it."""
    spec, expected = method.spec, None
    if stage := method.first_stage:
        saved = checkpoint.of_stage(split.size) if checkpoint else None
        start = init.expected if init else None
        expected, is_continued = stage.fit(corpus, split, common, start, saved)
        init = init if is_continued else None
    edges = init.edges if init else fit_edges(spec.space.features, split.sample)
    return confined(Encoder(spec.space, edges, spec.counts_concepts_once, expected), common, init)


def _neighbour_correlation(sample: list[Batch]) -> float:
    """The correlation between a sentence's being in the extract and the next one's."""
    picked = np.concatenate([batch.sentences.in_extract for batch in sample])
    follows = np.concatenate([batch.without_caches().positions for batch in sample])[1:] > 0
    before, after = picked[:-1][follows], picked[1:][follows]
    if not len(before) or not before.std() or not after.std():
        return 0.0
    return round(float(np.corrcoef(before, after)[0, 1]), 3)


def _classifier_fitter(batches: Iterable[Batch], task: TrainingTask) -> Callable[[float], System]:
    method = task.method
    assert isinstance(method, Classifier)
    labelled = (
        (batch, target_extracts(batch, task.budget, task.labels))
        for batch in map(Batch.without_caches, batches)
    )
    examples = examples_of(labelled, task.encoder).without(task.frozen)
    return lambda c: System(task.scorer(*method.fit(examples, c)), method.rules)
