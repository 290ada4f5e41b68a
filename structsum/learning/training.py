"""Training from end to end, the same for a corpus in this process and for one on Ray."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from importlib import import_module
from operator import add

import numpy as np
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before its threads can be limited.
from threadpoolctl import threadpool_limits

from structsum.baselines.examples import examples_of
from structsum.encoding.encoder import Encoder
from structsum.features.batch import Batch
from structsum.features.featurizer import BATCH_DOCUMENTS
from structsum.learning import structural
from structsum.learning.census import Census
from structsum.learning.checkpoint import Checkpoint, State
from structsum.learning.held_out import Judge, choose_factor
from structsum.learning.plane import Task
from structsum.learning.preparation import fit_encoder
from structsum.learning.recipe import Recipe
from structsum.learning.sampling import draw
from structsum.learning.shard import Corpus, LocalCorpus, Part, Shard
from structsum.methods import parse_method
from structsum.model import Model
from structsum.model_file import Parts, Record
from structsum.scorers import LinearScorer
from structsum.selection.budget import Budget

DOCUMENTS_PER_C = 200  # with the ROUGE loss, the best c grows with the corpus
LARGEST_FIRST_C = 60.0  # a larger one takes more rounds, and scores no better
FEWEST_TO_CHOOSE_C = 10  # held-out documents

Fitter = Callable[[float], LinearScorer]

log = logging.getLogger(__name__)


def train_batch(
    batch: Batch,
    method: str,
    *,
    budget: Budget | None = None,
    labels: str | None = None,
    validation: Batch | None = None,
    seed: int = 0,
) -> Model:
    """Train in this process on documents that are already featurized."""
    parts = np.array_split(np.arange(len(batch)), len(batch) // BATCH_DOCUMENTS + 1)
    recipe = Recipe(parse_method(method), budget, labels, seed)
    held_out = None if validation is None else LocalCorpus([validation])
    return train_corpus(LocalCorpus(map(batch.take, parts)), recipe, held_out)


def train_corpus(
    corpus: Corpus,
    recipe: Recipe,
    validation: Corpus | None = None,
    checkpoint: Checkpoint | None = None,
) -> Model:
    """The baselines fit in one process, so for them `corpus` must be local."""
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        return _Training(corpus, recipe, validation).run(checkpoint)


class _Training:
    def __init__(self, corpus: Corpus, recipe: Recipe, validation: Corpus | None) -> None:
        self.corpus, self.method, self.seed = corpus, recipe.method, recipe.seed
        self.census = reduce(add, corpus.ask(Shard.census))
        self.labels = labels = recipe.labels_in(self.census)
        self.budget, self.stored_budget = recipe.budgets(self.census, labels)
        self.drawn = draw(corpus, Part(labels, self.seed), self.census.labelled(labels), validation)
        self.judge = Judge(self.drawn.held_out, self.method.rules, self.budget, labels)
        log.info(
            "training %s on the %s of %d documents, at %s; %d held out",
            *(self.method, labels, self.drawn.size, self.budget, self.judge.documents),
        )

    def run(self, checkpoint: Checkpoint | None) -> Model:
        is_structural = self.method.kind.structural
        scorer, record = self._fit_structural(checkpoint) if is_structural else self._fit_baseline()
        # Rounded, the table takes half the room in a file.
        scorer = replace(scorer, table=scorer.table.astype(np.float32).astype(np.float64))
        record |= Record(documents=self.drawn.size, seed=self.seed)
        if self.judge.documents:
            record["held_out"] = self.judge.verdict(scorer)
        return Model(Parts(self.method, scorer, self.stored_budget, self.labels, record))

    def _fit_structural(self, checkpoint: Checkpoint | None) -> tuple[LinearScorer, Record]:
        state = checkpoint.open(self._identity(), self.method, self.labels) if checkpoint else None
        task = self._task(state.encoder if state else self._fit_encoder())
        self.corpus.prepare(self.drawn.training, task)
        if state:
            log.info("resuming at solve %d, round %d", len(state.solves) + 1, len(state.cuts) + 1)
        else:
            state = self._first_state(task)
        self.drawn.sample.clear()
        table = structural.solve_all(self.corpus, task, state, checkpoint)
        scorer = LinearScorer(state.encoder.for_prediction(), table)
        return scorer, Record(c=state.c, solves=state.solves)

    def _first_state(self, task: Task) -> State:
        trials = structural.Trials(self.drawn.sample, self.drawn.training, task)
        c = self._choose_c(lambda: trials.scorer)
        if not task.has_latent_targets:
            return structural.first_state(task, c)
        # The first solve only has to choose the next targets, and a sample is enough for that.
        log.info("starting with solve 1, on a sample of %d documents", self.drawn.sample_size)
        return replace(trials.state(self._for_sample(c)), c=c)

    def _fit_baseline(self) -> tuple[LinearScorer, Record]:
        task = self._task(self._fit_encoder())
        has_c = "c" in self.method.settings
        c = self._choose_c(partial(_baseline_fitter, self.drawn.sample, task)) if has_c else 0.0
        [batches] = self.corpus.ask(Shard.batches, self.drawn.training)
        return _baseline_fitter(batches, task)(c), Record(c=c if has_c else None)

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
        grows = self.method.learns_from_rouge(self.labels)
        return (
            min(documents / DOCUMENTS_PER_C, LARGEST_FIRST_C) if grows else self.method.kind.first_c
        )

    def _for_sample(self, c: float) -> float:
        return c * (self._first_c(self.drawn.sample_size) / self._first_c(self.drawn.size))

    def _fit_encoder(self) -> Encoder:
        return fit_encoder(self.corpus, self.drawn, self.method)

    def _task(self, encoder: Encoder) -> Task:
        return Task(self.method, encoder, self.budget, self.labels)

    def _identity(self) -> dict[str, str]:
        held_out = sum(Census.of(batch).digest for batch in self.drawn.held_out)
        return {
            "data": f"{self.census.digest:x}-{held_out:x}",
            "settings": f"{self.method.in_full()} {self.budget} {self.labels} {self.seed}",
        }


def _baseline_fitter(batches: Iterable[Batch], task: Task) -> Fitter:
    examples = examples_of(map(Batch.bare, batches), task.encoder, task.budget, task.labels)
    learner = import_module(f"structsum.baselines.{task.method.kind.learner}")
    return lambda c: LinearScorer(task.encoder, *learner.fit(examples, c))
