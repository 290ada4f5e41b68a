"""Training from end to end, the same for a corpus in this process and for one on Ray.

A first fit leaves some documents out. They choose c, choose between the learned weights and the
prior, and score the result. If they were a good share of the references, a second fit then repeats
those choices on all of them.
"""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before its threads can be limited.
from threadpoolctl import threadpool_limits

from structsum.features.batch import Batch
from structsum.features.featurizer import BATCH_DOCUMENTS
from structsum.learning.checkpoint import Checkpoint, Identity, State
from structsum.learning.common import Common, confined, vetted
from structsum.learning.config import TrainingConfig
from structsum.learning.corpus_stats import CorpusStats
from structsum.learning.examples import examples_of
from structsum.learning.extracts import target_extracts
from structsum.learning.fitting import fit_encoder
from structsum.learning.method import Classifier, StructuralMethod, TrainingTask
from structsum.learning.sampling import DataSplit, split_data, unsplit
from structsum.learning.shard import Corpus, LocalCorpus, Shard, Subset
from structsum.learning.structural import Coordinator, Trials
from structsum.learning.validation import (
    FEWEST_TO_TELL,
    Validator,
    advice,
    choose_factor,
    is_beaten,
    is_too_few,
)
from structsum.model.model import Model
from structsum.model.parts import HeldOut, Parts, TrainingRecord
from structsum.scoring.scorers import LinearScorer

WORTH_A_SECOND_FIT = 0.05  # of the references; fewer would not repay twice the time
BATCHES_TO_CHOOSE_PRIOR = 4  # several hundred news articles

Fitter = Callable[[float], LinearScorer]

log = logging.getLogger(__name__)


def train_batch(batch: Batch, config: TrainingConfig, validation: Batch | None = None) -> Model:
    """Train in this process on documents that are already featurized."""
    parts = np.array_split(np.arange(len(batch)), len(batch) // BATCH_DOCUMENTS + 1)
    held_out = None if validation is None else LocalCorpus([validation])
    return train_corpus(LocalCorpus(map(batch.take, parts)), config, held_out)


def train_corpus(
    corpus: Corpus,
    config: TrainingConfig,
    validation: Corpus | None = None,
    checkpoint: Checkpoint | None = None,
) -> Model:
    """Train a model. A classifier fits in one process, so for one `corpus` must be local."""
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        return _Training(corpus, config, validation, checkpoint).run()


class _Fit(NamedTuple):
    scorer: LinearScorer
    record: TrainingRecord
    prior: LinearScorer | None = None

    def at_prior(self) -> "_Fit":
        assert self.prior
        return _Fit(self.prior, TrainingRecord(documents=self.record["documents"], c=None))


class _Training:
    def __init__(
        self,
        corpus: Corpus,
        config: TrainingConfig,
        validation: Corpus | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.corpus, self.config, self.checkpoint = corpus, config, checkpoint
        self.method = config.method
        self.stats = reduce(add, corpus.ask(Shard.stats))
        self.labels = config.labels_in(self.stats)
        self.budget, self.stored_budget = config.budgets(self.stats, self.labels)
        self.labelled, self.size = (
            Subset(self.labels, config.seed),
            self.stats.labelled(self.labels),
        )
        self.first = split_data(corpus, self.labelled, self.size, validation)
        self.fits_twice = self.size - self.first.size >= WORTH_A_SECOND_FIT * self.size
        self.validator = Validator(self.first.held_out, self.method.rules, self.budget, self.labels)
        if config.init:
            self.validator = replace(self.validator, query_weight=config.init.parts.query_weight)
        self.held_out: HeldOut | None = None

    def run(self) -> Model:
        log.info(
            "training %s on the %s of %d documents, at %s; %d held out",
            *(self.method, self.labels, self.first.size, self.budget, self.validator.documents),
        )
        if self._init and not self._init.encoder.fewest_holders:
            log.warning(
                "init is from a release whose models could reveal their documents, so it keeps only"
                " the words that are common in the new ones; train it again to keep the rest"
            )
        state = self._resumed()
        if state and state.held_out:  # it was the second fit that was interrupted
            self.held_out = state.held_out
            fit = self._fit(unsplit(self.corpus, self.labelled, self.size), state.c, state)
        else:
            fit = self._fit(self.first, self.method.settings.get("c"), state)
            if self.validator.documents:
                self.held_out = self._verdict(fit)
            fit = self._final(fit)
        self._advise()
        record = fit.record | TrainingRecord(seed=self.config.seed)
        record |= TrainingRecord(held_out=self.held_out) if self.held_out else {}
        record |= TrainingRecord(init=self.config.init.model_id) if self.config.init else {}
        spec, rules = self.method.spec, self.method.rules
        parts = Parts(spec, fit.scorer, rules, self.stored_budget, self.labels, record)
        weight = self.validator.query_weight
        if self.held_out:
            weight = self.held_out.get("query_weight", weight)
        return Model(replace(parts, language=self.config.language, query_weight=weight))

    def _verdict(self, fit: _Fit) -> HeldOut:
        """The held-out scores, at the best weight of their queries if they have any."""
        weight = self.validator.best_query_weight(fit.scorer)
        validator = replace(self.validator, query_weight=weight or self.validator.query_weight)
        held_out = validator.verdict(fit.scorer, fit.prior, self.config.others)
        if weight:
            log.info("the weight of a query is %g", weight)
            held_out["query_weight"] = weight
        return held_out

    def _final(self, first: _Fit) -> _Fit:
        keeps_prior = self.held_out["kept"] == "prior" if self.held_out else bool(first.prior)
        if not self.fits_twice:
            return first.at_prior() if keeps_prior else first
        log.info("training again on all %d documents, the held-out ones too", self.size)
        split = unsplit(self.corpus, self.labelled, self.size)
        if keeps_prior:
            task, prior = self._task_and_prior(split)
            assert prior is not None
            return _Fit(task.scorer(prior), TrainingRecord(documents=split.size, c=None))
        c = first.record["c"]
        if c and not self.method.settings["c"]:  # a c that the user gave stays as it is
            c = self._scaled(c, self.first.size, split.size)
        return self._fit(split, c, None)

    def _advise(self) -> None:
        held_out = self.held_out
        if held_out is None or is_too_few(held_out) or is_beaten(held_out):
            log.warning("%s", advice(held_out))

    def _fit(self, split: DataSplit, c: float | None, state: State | None) -> _Fit:
        """Fit on the split documents. With no `c`, the held-out ones choose it."""
        if isinstance(self.method, Classifier):
            return self._fit_classifier(split, c)
        task, prior = self._task_and_prior(split, state)
        coordinator = Coordinator(task, prior)
        is_last = split is not self.first or not self.fits_twice
        self.corpus.prepare(split.training, task, is_last)
        if state:
            state.encoder = task.encoder
            log.info("resuming at pass %d, round %d", len(state.solves) + 1, len(state.cuts) + 1)
        else:
            state = replace(self._first_state(coordinator, split, c), held_out=self.held_out)
        split.sample.clear()
        save = self.checkpoint.save if self.checkpoint else lambda state: None
        coordinator.solve_all(self.corpus, state, save)
        record = TrainingRecord(documents=split.size, c=state.c, solves=state.solves)
        return _Fit(
            coordinator.scorer(state), record, None if prior is None else task.scorer(prior)
        )

    def _first_state(self, coordinator: Coordinator, split: DataSplit, c: float | None) -> State:
        trials = Trials(coordinator, split)
        c = c or self._choose_c(split, lambda: trials.scorer)
        if coordinator.solves == 1:
            return coordinator.first_state(c)
        # The first solve only has to choose the next targets, and a sample is enough for that.
        log.info("starting with pass 1, on a sample of %d documents", split.sample_size)
        return replace(trials.state(self._scaled(c, split.size, split.sample_size)), c=c)

    def _fit_classifier(self, split: DataSplit, c: float | None) -> _Fit:
        task, _ = self._task_and_prior(split)
        if c is None and "c" in self.method.settings:
            c = self._choose_c(split, partial(_classifier_fitter, split.sample, task))
        [batches] = self.corpus.ask(Shard.batches, split.training)
        scorer = _classifier_fitter(batches, task)(c or 0.0)
        return _Fit(scorer, TrainingRecord(documents=split.size, c=c))

    def _choose_c(self, split: DataSplit, trials: Callable[[], Fitter]) -> float:
        """Trials run on the sample, and choose a factor that carries over to the whole corpus."""
        c = self.method.first_c(split.size, self.labels)
        if self.validator.documents >= FEWEST_TO_TELL:
            log.info("choosing c on %d documents", split.sample_size)
            fit, first = trials(), self._scaled(c, split.size, split.sample_size)
            c *= choose_factor(lambda factor: self.validator.scores(fit(factor * first)))
        log.info("c = %g", c)
        return c

    def _scaled(self, c: float, documents: int, other_documents: int) -> float:
        """The c that suits another number of documents."""
        first_c = partial(self.method.first_c, labels=self.labels)
        return c * (first_c(other_documents) / first_c(documents))

    def _task_and_prior(
        self, split: DataSplit, state: State | None = None
    ) -> tuple[TrainingTask, np.ndarray | None]:
        common = Common.of(self.corpus, split.training)
        init = vetted(self._init, common) if self._init else None
        start = init.encoder if init else None
        if state:  # which may be of an earlier release
            is_continued = start and np.array_equal(start.edges, state.encoder.edges)
            encoder = confined(state.encoder, common, start if is_continued else None)
        else:
            encoder = fit_encoder(self.corpus, split, common, self.method, start, self.checkpoint)
        frozen = common.rare_features(encoder.space)
        task = TrainingTask(self.method, encoder, self.budget, self.labels, frozen)
        return task, self._prior(task, split, init)

    def _prior(
        self, task: TrainingTask, split: DataSplit, init: LinearScorer | None
    ) -> np.ndarray | None:
        """No prior has been fitted to the sample, so the sample can choose among them."""
        priors = self.method.priors(task.encoder, init)
        if len(priors) < 2:
            return priors[0] if priors else None
        validator = replace(self.validator, batches=split.sample[:BATCHES_TO_CHOOSE_PRIOR])
        return max(priors, key=lambda prior: validator.scores(task.scorer(prior)).mean())

    @property
    def _init(self) -> LinearScorer | None:
        scorer = self.config.init.parts.scorer if self.config.init else None
        assert isinstance(scorer, LinearScorer | None)
        return scorer

    def _resumed(self) -> State | None:
        if not self.checkpoint or isinstance(self.method, Classifier):
            return None
        held_out = sum(CorpusStats.of(batch).digest for batch in self.first.held_out)
        identity = Identity(
            data=f"{self.stats.digest:x}-{held_out:x}",
            settings=f"{self.method.as_trained()} {self.budget} {self.labels} {self.config.seed}",
            init=self.config.init.model_id if self.config.init else None,
            language=self.config.language,
        )
        assert isinstance(self.method, StructuralMethod)
        oldest = self.method.oldest_checkpoint(self.labels, self.budget)
        return self.checkpoint.open(identity, self.method.spec, oldest)


def _classifier_fitter(batches: Iterable[Batch], task: TrainingTask) -> Fitter:
    method = task.method
    assert isinstance(method, Classifier)
    labelled = (
        (batch, target_extracts(batch, task.budget, task.labels))
        for batch in map(Batch.bare, batches)
    )
    examples = examples_of(labelled, task.encoder).without(task.frozen)
    return lambda c: task.scorer(*method.fit(examples, c))
