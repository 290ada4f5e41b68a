"""Fitting the context network: workers compute gradients, and the coordinator takes the steps."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.expected.loss import ContextLoss, context_inputs
from structsum.learning.expected.optimizer import Descent, Layout
from structsum.learning.expected.progress import Progress
from structsum.learning.expected.schedule import Step
from structsum.learning.sampling import DataSplit
from structsum.learning.shard import Corpus, Shard
from structsum.scoring.expected.context.inputs import INPUTS
from structsum.scoring.expected.context.layers import LAYERS, OUTPUTS, Tensors, weight_shapes
from structsum.scoring.expected.context.network import ContextNetwork
from structsum.scoring.expected.reference import ExpectedReference

MOST_EMBEDDED = 1024  # stems
FEWEST_HOLDERS = 50  # of an embedded stem, among the sampled documents
FINE_TUNING = 1 / 6  # of the rate, from another model's weights; set on validation data
STEPS_A_SAVE = 100  # several seconds of work; the workers wait while a checkpoint is written
_SCALING_BATCHES = 4  # several hundred news articles, which the workers have to wait for
_REPORTS = 10
_FEWEST_TO_REPORT = 500  # steps

log = logging.getLogger(__name__)


def fit_context(
    corpus: Corpus,
    split: DataSplit,
    steps: list[Step],
    progress: Progress,
    init: ContextNetwork | None,
    save: Callable[[Progress], None],
) -> ExpectedReference:
    """Give an expected reference a context network.

    Args:
        corpus: Where the training documents are.
        split: Which they are, and a sample of them.
        steps: All of them, with any that are already taken.
        progress: The work so far. Its counts are by fold, so that no document sees its own
            reference in them.
        init: A network to start from. It keeps its stems and its scaling.
        save: Called now and then with the work so far.
    """
    expected = progress.expected
    network = expected.context or init or _untrained(split, expected)
    layout = Layout(len(network.stems))
    descent = progress.descent or Descent.start(layout.flattened(network.weights), layout)
    log.info("learning to read the context, from step %d of %d", descent.steps, len(steps))
    corpus.set_loss(split.training, ContextLoss(expected, network, layout))
    for state in _descend(corpus, steps, descent, FINE_TUNING if init else 1):
        if state.steps % STEPS_A_SAVE == 0 or state.steps == len(steps):
            network = replace(network, weights=layout.views(state.weights))
            save(progress._replace(expected=replace(expected, context=network), descent=state))
        if len(steps) >= _FEWEST_TO_REPORT and _REPORTS * state.steps % len(steps) < _REPORTS:
            log.info("the context network is %d%% trained", 100 * state.steps // len(steps))
    corpus.set_loss(split.training, None)
    return replace(expected, context=network)


def _descend(corpus: Corpus, steps: list[Step], state: Descent, pace: float) -> Iterator[Descent]:
    """The state after each step that is left, at `pace` times their rates.

    Workers always have the next step's documents to go on with, so they wait neither for the
    coordinator nor for one that happens to hold more of a step.
    """

    def ask(number: int, point: np.ndarray) -> Iterator[np.ndarray | None]:
        if number >= len(steps):
            return iter(())
        return corpus.ask(Shard.gradient, steps[number].keys, point)

    answers = ask(state.steps, state.point)
    for step in steps[state.steps :]:
        next_answers = ask(state.steps + 1, state.next_point)
        d_weights = np.zeros(len(state.weights))
        for answer in answers:
            if answer is not None:
                d_weights += answer
        state, answers = state.after(d_weights.astype(np.float32), pace * step.rate), next_answers
        yield state


def _untrained(split: DataSplit, expected: ExpectedReference) -> ContextNetwork:
    """A network that changes no probability yet."""
    held = np.concatenate([batch.vocabulary.stems for batch in split.sample])
    stems, holders = np.unique(held, return_counts=True)
    commonest = np.argsort(-holders, kind="stable")[:MOST_EMBEDDED]
    stems = np.sort(stems[commonest[holders[commonest] >= FEWEST_HOLDERS]])
    random, weights = np.random.default_rng(split.training.seed), {}
    for name, shape in weight_shapes(len(stems)).items():
        layer, is_matrix, _ = name.partition("_from_")
        weights[name] = np.zeros(shape, np.float32)
        if is_matrix and layer not in OUTPUTS:
            fan_in = shape[0] * len(LAYERS[layer].sources)
            weights[name] += random.normal(0, fan_in**-0.5, shape)
    return ContextNetwork(stems, _scaling(split.sample[:_SCALING_BATCHES], expected), weights)


def _scaling(sample: list[Batch], expected: ExpectedReference) -> Tensors:
    moments = {level: np.zeros((3, size, 1)) for level, size in INPUTS.items()}
    for batch in map(Batch.without_caches, sample):
        for level, inputs in context_inputs(batch, expected).items():
            for power, total in enumerate(moments[level]):
                total += (inputs.astype(np.float64) ** power).sum(axis=1, keepdims=True)
    scaling = {}
    for level, (count, *totals) in moments.items():
        mean, square = totals / np.maximum(count, 1)
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        # An input that never varies here is switched off, and a rare one is not blown up.
        scale = (deviation > 1e-3) / np.maximum(deviation, 0.1)
        scaling[level] = np.array([mean, scale], np.float32)
    return scaling
