"""`hmm`: naive Bayes's emissions, with counted transitions between neighbouring sentences."""

import numpy as np

from structsum import ragged
from structsum.baselines import naive_bayes
from structsum.baselines.chain import CHAIN_SHAPE, START
from structsum.baselines.examples import Examples, Fitted


def fit(examples: Examples, c: float) -> Fitted:
    labels = examples.labels.astype(np.int64)
    previous = np.where(ragged.places(examples.offsets) == 0, START, np.roll(labels, 1))
    counts = np.ones(CHAIN_SHAPE)
    np.add.at(counts, (previous, labels), 1)
    chain = np.log(counts / counts.sum(axis=1, keepdims=True))
    return Fitted(naive_bayes.fit(examples, c).table, chain)
