"""`crf`: a linear-chain CRF, fitted by CRFsuite and kept as arrays."""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite

from structsum.baselines.chain import CHAIN_SHAPE
from structsum.baselines.examples import Examples, Fitted

_BIAS = "bias"


def fit(examples: Examples, c: float) -> Fitted:
    learned = _train(examples, c)
    weights, chain = np.zeros(examples.basis.shape[1]), np.zeros(CHAIN_SHAPE)
    for (before, after), weight in learned.transitions.items():
        chain[int(before), int(after)] = weight
    for (feature, label), weight in learned.state_features.items():
        if feature == _BIAS:
            chain[:, int(label)] += weight
        else:
            weights[int(feature)] += weight if int(label) else -weight
    return Fitted(examples.basis @ weights, chain)


def _train(examples: Examples, c: float) -> "pycrfsuite._dumpparser.ParsedDump":
    # A feature has a weight for each label, so 1/c here is logistic regression's 1/(2c).
    trainer = pycrfsuite.Trainer(params={"c2": 1 / c, "max_iterations": 100}, verbose=False)
    features = examples.features()
    names = np.arange(features.shape[1]).astype(str).astype(object)
    for start, stop in pairwise(examples.offsets):
        sentences = [
            {
                _BIAS: 1.0,
                **dict(zip(names[features.indices[a:b]], features.data[a:b].tolist(), strict=True)),
            }
            for a, b in pairwise(features.indptr[start : stop + 1])
        ]
        trainer.append(sentences, [str(int(label)) for label in examples.labels[start:stop]])
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "crf"))
        trainer.train(path)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            return tagger.info()
