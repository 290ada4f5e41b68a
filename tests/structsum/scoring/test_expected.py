from itertools import pairwise

import numpy as np
import pytest

from structsum.scoring.expected import counts
from structsum.scoring.expected.inputs import NEARBY, Inputs
from structsum.scoring.expected.network import HIDDEN, OCCURRENCES, Network
from structsum.scoring.expected.reference import fit_expected_reference
from tests.support.tiny import batch_of, tiny_documents

DOCUMENTS = tiny_documents(0, count=120, sentences=(3, 7))


@pytest.fixture(scope="module")
def corpus_counts():
    batch = batch_of(DOCUMENTS)
    kept = counts.commonest(counts.count_documents([batch]))
    return counts.NgramCounts.of_folds(
        kept, counts.count_folds([batch], kept, counts.class_rates([batch]))
    )


def ngrams_in(lines):
    words = [line.split() for line in lines]
    pairs = [pair for line in words for pair in pairwise(line)]
    return list(dict.fromkeys(word for line in words for word in line)), list(dict.fromkeys(pairs))


def test_a_training_document_sees_the_counts_of_the_other_folds_only(corpus_counts):
    folds = counts.folds(batch_of(DOCUMENTS))
    others = [each for each, fold in zip(DOCUMENTS, folds, strict=True) if fold != folds[0]]
    for order, seen in enumerate(corpus_counts.look_up(batch_of(DOCUMENTS[:1]))):
        for ngram, (held, rate, _) in zip(
            ngrams_in(DOCUMENTS[0].sentences)[order], seen.T, strict=True
        ):
            holders = [each for each in others if ngram in ngrams_in(each.sentences)[order]]
            repeated = sum(ngram in ngrams_in(each.summaries)[order] for each in holders)
            assert np.exp(held) == pytest.approx(len(holders) + 1, rel=1e-4)
            assert np.exp(rate) == pytest.approx((repeated + 0.5) / (len(holders) + 10), rel=1e-4)


def test_the_network_is_two_plain_layers():
    chance = np.random.default_rng(0)
    shapes = (HIDDEN, 8), (OCCURRENCES, HIDDEN + 1), (7, 4000)
    hidden, output, inputs = (chance.normal(0, 0.4, shape).astype(np.float32) for shape in shapes)
    logits = (
        output[:, :-1] @ np.maximum(0, hidden[:, :-1] @ inputs + hidden[:, -1:]) + output[:, -1:]
    )
    assert np.allclose(
        Network(hidden, output).probabilities(inputs), 1 / (1 + np.exp(-logits)), atol=1e-5
    )


def test_word_inputs_agree_with_loops(corpus_counts):
    lines = [line.split() for line in DOCUMENTS[1].sentences]
    batch = batch_of(DOCUMENTS[1:2])
    corpus = corpus_counts.look_up(batch)
    words = ngrams_in(DOCUMENTS[1].sentences)[0]
    ratio = dict(zip(words, corpus[0][2], strict=True))
    for word, inputs in zip(words, Inputs(batch, corpus).of_words().T, strict=True):
        places = [
            (s, t) for s, line in enumerate(lines) for t, each in enumerate(line) if each == word
        ]
        holders = sorted({s for s, _ in places})
        own = [
            *(
                len(places),
                len(holders),
                places[0][1],
                [w for line in lines for w in line].index(word),
            ),
            *([*holders, len(lines)][1], len(lines) - 1 - holders[-1]),
        ]
        assert inputs[:6] == pytest.approx(np.log1p(own), abs=1e-5)
        windows = [lines[s][max(0, t - NEARBY) : t + NEARBY + 1] for s, t in places]
        nearby = np.mean([sum(map(ratio.get, window)) - ratio[word] for window in windows])
        assert inputs[-5] == pytest.approx(nearby, abs=1e-4)


def test_probabilities_have_the_same_bits_in_any_batch(corpus_counts):
    expected = fit_expected_reference([batch_of(DOCUMENTS)], corpus_counts, 0).for_prediction()
    alone = [expected.probabilities(batch_of([document])) for document in DOCUMENTS]
    for order, together in enumerate(expected.probabilities(batch_of(DOCUMENTS))):
        np.testing.assert_array_equal(together, np.hstack([each[order] for each in alone]))


def test_ctrl_c_during_the_fit_is_not_swallowed(corpus_counts, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPClassifier._backprop", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fit_expected_reference([batch_of(DOCUMENTS)], corpus_counts, 0)
