"""`hmm`: naive Bayes's emissions, with counted transitions between neighbouring sentences."""

import numpy as np

from structsum.kernels import ragged
from structsum.learning.examples import Examples, Fitted
from structsum.methods.naive_bayes import NaiveBayes
from structsum.scoring.chain import CHAIN_SHAPE, START


class Hmm(NaiveBayes):
    name = "hmm"

    def fit(self, examples: Examples, c: float) -> Fitted:
        labels = examples.labels.astype(np.int64)
        previous = np.where(ragged.places(examples.offsets) == 0, START, np.roll(labels, 1))
        counts = np.ones(CHAIN_SHAPE)
        np.add.at(counts, (previous, labels), 1)
        chain = np.log(counts / counts.sum(axis=1, keepdims=True))
        return super().fit(examples, c)._replace(chain=chain)
