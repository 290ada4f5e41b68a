"""`crf`: a linear-chain CRF, fitted by CRFsuite and kept as arrays."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from structsum.learning.examples import Examples, Fitted
from structsum.learning.method import C, Classifier, features
from structsum.scoring.chain import CHAIN_SHAPE

_BIAS = "bias"


class Crf(Classifier):
    name = "crf"
    SETTINGS = {"c": C, "features": features("wu-all")}
    FIRST_C = 0.5

    def fit(self, examples: Examples, c: float) -> Fitted:
        import pycrfsuite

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
    import pycrfsuite

    # A feature has a weight for each label, so 1/c here is logistic regression's 1/(2c).
    trainer = pycrfsuite.Trainer(params={"c2": 1 / c, "max_iterations": 100}, verbose=False)
    labels = np.split(examples.labels.astype(int).astype(str), examples.offsets[1:-1])
    for sentences, own in zip(sequences(examples), labels, strict=True):
        trainer.append(sentences, own.tolist())
    trainer.train(path)


def sequences(examples: Examples) -> Iterator[list[dict[str, float]]]:
    """Each document's sentences, as CRFsuite takes them."""
    inputs = examples.inputs()
    names = np.arange(inputs.shape[1]).astype(str).astype(object)

    def attributes(start: int, stop: int) -> dict[str, float]:
        values = inputs.data[start:stop].tolist()
        return {_BIAS: 1.0, **dict(zip(names[inputs.indices[start:stop]], values, strict=True))}

    for first, last in pairwise(examples.offsets):
        yield [attributes(*row) for row in pairwise(inputs.indptr[first : last + 1])]
