"""`crf`: a linear-chain CRF, fitted by CRFsuite and kept as arrays."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite

from structsum.baselines.chain import CHAIN_SHAPE
from structsum.baselines.examples import Examples, Fitted

_BIAS = "bias"


def fit(examples: Examples, c: float) -> Fitted:
    with tempfile.TemporaryDirectory() as folder:
        path, tagger = str(Path(folder, "crf")), pycrfsuite.Tagger()
        train(examples, c, path)
        with tagger.open(path):
            learned = tagger.info()
    weights, chain = np.zeros(examples.basis.shape[1]), np.zeros(CHAIN_SHAPE)
    for (before, after), weight in learned.transitions.items():
        chain[int(before), int(after)] = weight
    for (feature, label), weight in learned.state_features.items():
        if feature == _BIAS:
            chain[:, int(label)] += weight
        else:
            weights[int(feature)] += weight if int(label) else -weight
    return Fitted(examples.basis @ weights, chain)


def train(examples: Examples, c: float, path: str) -> None:
    # A feature has a weight for each label, so 1/c here is logistic regression's 1/(2c).
    trainer = pycrfsuite.Trainer(params={"c2": 1 / c, "max_iterations": 100}, verbose=False)
    labels = np.split(examples.labels.astype(int).astype(str), examples.offsets[1:-1])
    for sentences, own in zip(sequences(examples), labels, strict=True):
        trainer.append(sentences, own.tolist())
    trainer.train(path)


def sequences(examples: Examples) -> Iterator[list[dict[str, float]]]:
    """Each document's sentences, as CRFsuite takes them."""
    features = examples.features()
    names = np.arange(features.shape[1]).astype(str).astype(object)

    def attributes(start: int, stop: int) -> dict[str, float]:
        values = features.data[start:stop].tolist()
        return {_BIAS: 1.0, **dict(zip(names[features.indices[start:stop]], values, strict=True))}

    for first, last in pairwise(examples.offsets):
        yield [attributes(*row) for row in pairwise(features.indptr[first : last + 1])]
