from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest
from scipy.special import expit

from structsum.learning.examples import examples_of
from structsum.methods import crf
from structsum.scoring.chain import START, posterior_log_odds
from tests.support.tiny import batch_of, task_of, tiny_documents


def test_posteriors_agree_with_enumeration():
    chance = np.random.default_rng(0)
    evidence, chain = chance.normal(size=9), chance.normal(size=(3, 2))
    offsets, expected = np.array([0, 5, 5, 6, 9]), []
    for start, stop in pairwise(offsets):
        paths = np.array(list(product((0, 1), repeat=stop - start)), int)
        moves = [sum(chain[move] for move in pairwise([START, *path])) for path in paths]
        weights = np.exp(paths @ evidence[start:stop] + moves)
        expected += list(weights @ paths / weights.sum())
    assert expit(posterior_log_odds(evidence, offsets, chain)) == pytest.approx(expected)


def test_the_saved_arrays_give_the_marginals_of_crfsuite(tmp_path):
    batch = batch_of(tiny_documents(0, count=30, sentences=(4, 7)))
    task = task_of("crf", batch)
    examples = examples_of([(batch, batch.sentences.in_extract)], task.encoder)
    fitted, path = task.method.fit(examples, 1.0), str(tmp_path / "crf")
    ours = expit(
        posterior_log_odds(
            examples.counts @ fitted.scores_by_feature, examples.offsets, fitted.chain
        )
    )
    crf.train(examples, 1.0, path)
    tagger, first = pycrfsuite.Tagger(), next(crf.sequences(examples))
    with tagger.open(path):
        tagger.set(first)
        theirs = [tagger.marginal("1", index) for index in range(len(first))]
    assert ours[: len(first)] == pytest.approx(theirs, abs=1e-4)
