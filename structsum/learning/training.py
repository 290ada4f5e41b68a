"""Training from end to end, the same for a corpus in this process and for one on Ray."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before its threads can be limited.
from threadpoolctl import threadpool_limits

from structsum.features.batch import Batch
from structsum.features.featurizer import BATCH_DOCUMENTS
from structsum.learning import structural
from structsum.learning.checkpoint import Checkpoint, State
from structsum.learning.corpus_stats import CorpusStats
from structsum.learning.examples import examples_of
from structsum.learning.extracts import target_extracts
from structsum.learning.held_out import Judge, choose_factor
from structsum.learning.method import Classifier, StructuralMethod, TrainingTask
from structsum.learning.preparation import fit_encoder
from structsum.learning.recipe import Recipe
from structsum.learning.sampling import draw
from structsum.learning.shard import Corpus, LocalCorpus, Shard, Subset
from structsum.model.model import Model
from structsum.model.parts import Parts, TrainingRecord
from structsum.scoring.encoder import Encoder
from structsum.scoring.scorers import LinearScorer

FEWEST_TO_CHOOSE_C = 10  # held-out documents

Fitter = Callable[[float], LinearScorer]

log = logging.getLogger(__name__)


def train_batch(batch: Batch, recipe: Recipe, validation: Batch | None = None) -> Model:
    """Train in this process on documents that are already featurized."""
    parts = np.array_split(np.arange(len(batch)), len(batch) // BATCH_DOCUMENTS + 1)
    held_out = None if validation is None else LocalCorpus([validation])
    return train_corpus(LocalCorpus(map(batch.take, parts)), recipe, held_out)


def train_corpus(
    corpus: Corpus,
    recipe: Recipe,
    validation: Corpus | None = None,
    checkpoint: Checkpoint | None = None,
) -> Model:
    """A classifier fits in one process, so for one `corpus` must be local."""
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        return _Training(corpus, recipe, validation).run(checkpoint)


class _Training:
    def __init__(self, corpus: Corpus, recipe: Recipe, validation: Corpus | None) -> None:
        self.corpus, self.method, self.seed = corpus, recipe.method, recipe.seed
        self.stats = reduce(add, corpus.ask(Shard.stats))
        self.labels = labels = recipe.labels_in(self.stats)
        self.budget, self.stored_budget = recipe.budgets(self.stats, labels)
        self.drawn = draw(
            corpus, Subset(labels, self.seed), self.stats.labelled(labels), validation
        )
        self.judge = Judge(self.drawn.held_out, self.method.rules, self.budget, labels)
        log.info(
            "training %s on the %s of %d documents, at %s; %d held out",
            *(self.method, labels, self.drawn.size, self.budget, self.judge.documents),
        )

    def run(self, checkpoint: Checkpoint | None) -> Model:
        is_structural = isinstance(self.method, StructuralMethod)
        scorer, record = (
            self._fit_structural(checkpoint) if is_structural else self._fit_classifier()
        )
        # Rounded, the scores take half the room in a file.
        scorer = replace(
            scorer, scores_by_feature=scorer.scores_by_feature.astype(np.float32).astype(np.float64)
        )
        record |= TrainingRecord(documents=self.drawn.size, seed=self.seed)
        if self.judge.documents:
            record["held_out"] = self.judge.verdict(scorer)
        return Model(
            Parts(
                self.method.spec, scorer, self.method.rules, self.stored_budget, self.labels, record
            )
        )

    def _fit_structural(self, checkpoint: Checkpoint | None) -> tuple[LinearScorer, TrainingRecord]:
        state = checkpoint.open(self._identity(), self.method, self.labels) if checkpoint else None
        task = self._task(state.encoder if state else self._fit_encoder())
        self.corpus.prepare(self.drawn.training, task)
        if state:
            log.info("resuming at pass %d, round %d", len(state.solves) + 1, len(state.cuts) + 1)
        else:
            state = self._first_state(task)
        self.drawn.sample.clear()
        scores_by_feature = structural.solve_all(self.corpus, task, state, checkpoint)
        scorer = LinearScorer(
            state.encoder.for_prediction(), scores_by_feature, None, self.method.penalties
        )
        return scorer, TrainingRecord(c=state.c, solves=state.solves)

    def _first_state(self, task: TrainingTask) -> State:
        trials = structural.Trials(self.drawn.sample, self.drawn.training, task)
        c = self._choose_c(lambda: trials.scorer)
        assert isinstance(self.method, StructuralMethod)
        if self.method.solves(self.labels) == 1:
            return structural.first_state(task, c)
        # The first solve only has to choose the next targets, and a sample is enough for that.
        log.info("starting with pass 1, on a sample of %d documents", self.drawn.sample_size)
        return replace(trials.state(self._for_sample(c)), c=c)

    def _fit_classifier(self) -> tuple[LinearScorer, TrainingRecord]:
        task = self._task(self._fit_encoder())
        has_c = "c" in self.method.settings
        c = self._choose_c(partial(_classifier_fitter, self.drawn.sample, task)) if has_c else 0.0
        [batches] = self.corpus.ask(Shard.batches, self.drawn.training)
        return _classifier_fitter(batches, task)(c), TrainingRecord(c=c if has_c else None)

    def _choose_c(self, trials: Callable[[], Fitter]) -> float:
        """Trials run on the sample, and choose a factor that carries over to the whole corpus."""
        if self.method.settings["c"] is not None:
            return self.method.settings["c"]
        c = self._first_c(self.drawn.size)
        if self.judge.documents >= FEWEST_TO_CHOOSE_C:
            log.info("choosing c on %d documents", self.drawn.sample_size)
            fit, first = trials(), self._for_sample(c)
            c *= choose_factor(lambda factor: self.judge.scores(fit(factor * first)))
        log.info("c = %g", c)
        return c

    def _first_c(self, documents: int) -> float:
        return self.method.first_c(documents, self.labels)

    def _for_sample(self, c: float) -> float:
        return c * (self._first_c(self.drawn.sample_size) / self._first_c(self.drawn.size))

    def _fit_encoder(self) -> Encoder:
        return fit_encoder(self.corpus, self.drawn, self.method)

    def _task(self, encoder: Encoder) -> TrainingTask:
        return TrainingTask(self.method, encoder, self.budget, self.labels)

    def _identity(self) -> dict[str, str]:
        held_out = sum(CorpusStats.of(batch).digest for batch in self.drawn.held_out)
        return {
            "data": f"{self.stats.digest:x}-{held_out:x}",
            "settings": f"{self.method.in_full()} {self.budget} {self.labels} {self.seed}",
        }


def _classifier_fitter(batches: Iterable[Batch], task: TrainingTask) -> Fitter:
    method = task.method
    assert isinstance(method, Classifier)
    labelled = (
        (batch, target_extracts(batch, task.budget, task.labels))
        for batch in map(Batch.bare, batches)
    )
    examples = examples_of(labelled, task.encoder)
    return lambda c: LinearScorer(task.encoder, *method.fit(examples, c))
