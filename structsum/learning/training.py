"""Training from end to end, the same for a corpus in this process and for one on Ray."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce
from importlib import import_module
from operator import add
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from structsum.baselines.examples import examples_of
from structsum.baselines.untrained import UntrainedScorer
from structsum.encoding.encoder import Encoder
from structsum.encoding.space import Space, fit_edges
from structsum.errors import StructsumError, UsageError
from structsum.expectation import counts
from structsum.expectation.expected import fit_expected_reference
from structsum.features.batch import Batch
from structsum.features.sets import FEATURE_SETS
from structsum.learning import structural
from structsum.learning.checkpoint import Checkpoint, State
from structsum.learning.held_out import MEASURES, choose_factor, held_out_scores
from structsum.learning.plane import Task
from structsum.learning.sampling import Draw, draw
from structsum.learning.shard import LABELS, Census, Corpus, LocalCorpus, Part, Shard
from structsum.methods import Method, parse_method
from structsum.model import Model
from structsum.model_file import HeldOut, Parts, Record
from structsum.scorers import LinearScorer
from structsum.selection.budget import GOLD, Budget
from structsum.selection.rules import Rules

DOCUMENTS_PER_C = 200  # with the ROUGE loss, the best c grows with the corpus
FEWEST_TO_CHOOSE_C = 10  # held-out documents
_BATCH_DOCUMENTS = 256

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """What a user asks of a training. What is None is taken from the corpus."""

    method: Method
    budget: Budget | None = None
    labels: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.method.trained:
            raise UsageError(f"{self.method} needs no training: use it as a model, by that name")
        if self.labels not in (None, *LABELS):
            raise UsageError(f"labels cannot be {self.labels!r}; choose from {', '.join(LABELS)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise UsageError(f"the seed must be a whole number from 0 to {2**32 - 1}")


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
    parts = np.array_split(np.arange(len(batch)), len(batch) // _BATCH_DOCUMENTS + 1)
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
    import sklearn.neural_network  # noqa: F401  Its BLAS must be loaded before it can be limited.

    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        return _Training(corpus, recipe, validation).run(checkpoint)


class _Training:
    def __init__(self, corpus: Corpus, recipe: Recipe, validation: Corpus | None) -> None:
        self.corpus, self.method, self.seed = corpus, recipe.method, recipe.seed
        self.census = reduce(add, corpus.ask(Shard.census))
        self.labels: Any = _labels(self.census, recipe)
        self.stored_budget = Budget("sentences", self.census.median_size(self.labels))
        if recipe.budget not in (None, GOLD):
            self.stored_budget = recipe.budget or self.stored_budget
        self.budget = recipe.budget or (GOLD if self.labels == "extract" else self.stored_budget)
        labelled = Part(self.labels, self.seed)
        self.draw: Draw = draw(corpus, labelled, self.census.labelled(self.labels), validation)
        self.held_out = sum(map(len, self.draw.held_out))
        if validation is not None and not self.held_out:
            raise StructsumError(f"no validation document has {self.labels}: check its fields")
        log.info(
            "training %s on the %s of %d documents, at %s; %d held out",
            *(self.method, self.labels, self.draw.size, self.budget, self.held_out),
        )

    def run(self, checkpoint: Checkpoint | None) -> Model:
        fit = (
            partial(self._fit_structural, checkpoint)
            if self.method.kind.structural
            else self._fit_baseline
        )
        scorer, record = fit()
        # Rounded, the table takes half the room in a file.
        scorer = replace(scorer, table=scorer.table.astype(np.float32).astype(np.float64))
        record |= Record(documents=self.draw.size, seed=self.seed)
        if self.held_out:
            record["held_out"] = self._report(scorer)
        return Model(Parts(self.method, scorer, self.stored_budget, self.labels, record))

    def _fit_structural(self, checkpoint: Checkpoint | None) -> tuple[LinearScorer, Record]:
        state = checkpoint.open(self._identity(), self.method, self.labels) if checkpoint else None
        if state:
            log.info("resuming at solve %d, round %d", len(state.solves) + 1, len(state.cuts) + 1)
        else:
            task = self._task(self._fit_encoder())
            state = structural.first_state(task, self._choose_c(task, self._structural_trials))
        task = self._task(state.encoder)
        self.draw.sample.clear()
        self.corpus.prepare(self.draw.training, task)
        table = structural.solve_all(
            self.corpus, task, state, checkpoint.save if checkpoint else _ignore
        )
        return LinearScorer(state.encoder.for_prediction(), table), Record(
            c=state.c, solves=state.solves
        )

    def _structural_trials(self, task: Task) -> Callable[[float], LinearScorer]:
        sample = LocalCorpus(self.draw.sample)
        sample.prepare(self.draw.training, task)
        encoder = task.encoder.for_prediction()

        def fit(c: float) -> LinearScorer:
            state = structural.first_state(task, c)
            structural.solve_next(sample, task, state, _ignore, logging.DEBUG)
            return LinearScorer(encoder, encoder.space.basis() @ state.start)

        return fit

    def _fit_baseline(self) -> tuple[LinearScorer, Record]:
        task = self._task(self._fit_encoder())
        c = None
        if "c" in self.method.settings:
            c = self._choose_c(task, partial(_baseline_fitter, self.draw.sample))
        [batches] = self.corpus.ask(Shard.batches, self.draw.training)
        return _baseline_fitter(batches, task)(c), Record(c=c)

    def _choose_c(
        self, task: Task, fitter: Callable[[Task], Callable[[float], LinearScorer]]
    ) -> float:
        """Trials run on the sample. What they choose is a factor, which carries over to the corpus."""
        if self.method.settings["c"] is not None:
            return self.method.settings["c"]

        def first_c(documents: int) -> float:
            return (
                documents / DOCUMENTS_PER_C if task.has_latent_targets else self.method.kind.first_c
            )

        if self.held_out < FEWEST_TO_CHOOSE_C:
            return first_c(self.draw.size)
        log.info("choosing c on %d documents", self.draw.sample_size)
        fit, first = fitter(task), first_c(self.draw.sample_size)
        factor = choose_factor(lambda factor: self._scores(fit(factor * first), self.method.rules))
        log.info("c = %g", factor * first_c(self.draw.size))
        return factor * first_c(self.draw.size)

    def _fit_encoder(self) -> Encoder:
        features, sample = FEATURE_SETS[self.method.settings["features"]], self.draw.sample
        encoder = Encoder(
            Space(features), fit_edges(features, sample), self.method.counts_concepts_once
        )
        if not self._task(encoder).has_latent_targets:
            return encoder
        log.info("learning what references hold")
        ask, part = self.corpus.ask, self.draw.training
        kept = counts.commonest(reduce(add, ask(Shard.count_documents, part)))
        rates = counts.class_rates(map(Batch.bare, sample))
        by_fold = reduce(add, ask(Shard.count_folds, part, kept, rates))
        expected = fit_expected_reference(sample, counts.Counts.of_folds(kept, by_fold), self.seed)
        return replace(encoder, expected=expected)

    def _task(self, encoder: Encoder) -> Task:
        return Task(self.method, encoder, self.budget, self.labels)

    def _identity(self) -> dict[str, str]:
        held_out = sum(Census.of(batch).digest for batch in self.draw.held_out)
        return {
            "data": f"{self.census.digest:x}-{held_out:x}",
            "settings": f"{self.method.in_full()} {self.budget} {self.labels} {self.seed}",
        }

    def _scores(self, scorer: Any, rules: Rules) -> np.ndarray:
        return held_out_scores(scorer, rules, self.draw.held_out, self.budget, self.labels)

    def _report(self, scorer: LinearScorer) -> HeldOut:
        ours, lead = (
            self._scores(*system).mean(axis=0)
            for system in ((scorer, self.method.rules), (UntrainedScorer("lead"), Rules()))
        )
        if ours.mean() <= lead.mean():
            log.warning(
                "the model is no better than LEAD on the %d held-out documents:"
                " give it more references, or use the model `lead`",
                self.held_out,
            )
        by_measure = [
            dict(zip(MEASURES[self.labels], each.tolist(), strict=True)) for each in (ours, lead)
        ]
        return HeldOut(documents=self.held_out, model=by_measure[0], lead=by_measure[1])


def _labels(census: Census, recipe: Recipe) -> str:
    labels = recipe.labels or ("extract" if census.labelled("extract") else "summaries")
    if not census.labelled(labels):
        flag = "--extract-field" if labels == "extract" else "--summary-field"
        raise StructsumError(
            f"none of the {census.documents} documents has {labels} to learn from:"
            f" name the column with {flag}, or join references with --references"
        )
    if recipe.budget == GOLD and labels != "extract" and not census.labelled("extract"):
        raise StructsumError("a budget of gold sentences needs extracts: give a number")
    if skipped := census.documents - census.labelled(labels):
        log.warning(
            "%d of %d documents have no %s or no words, and are left out",
            skipped,
            census.documents,
            labels,
        )
    return labels


def _baseline_fitter(
    batches: Iterable[Batch], task: Task
) -> Callable[[float | None], LinearScorer]:
    examples = examples_of(map(Batch.bare, batches), task.encoder, task.budget, task.labels)
    learner = import_module(f"structsum.baselines.{task.method.kind.learner}")
    return lambda c: LinearScorer(task.encoder, *learner.fit(examples, c))


def _ignore(state: State) -> None:
    pass
