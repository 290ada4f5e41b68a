from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from structsum.scoring.expected import counts
from structsum.scoring.expected.holders import Holders
from structsum.scoring.expected.inputs import NEARBY, Inputs
from structsum.scoring.expected.network import HIDDEN, OCCURRENCES, Network
from structsum.scoring.expected.reference import fit_expected_reference
from structsum.text import tokens
from tests.support.tiny import MARKED, batch_of, sentences_of_tokens, tiny_documents

DOCUMENTS = tiny_documents(0, count=120, sentences=(3, 7))


@pytest.fixture(scope="module")
def corpus_counts():
    batch = batch_of(DOCUMENTS)
    kept = counts.commonest(Holders.of([batch]).documents)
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


def plain_inputs(batch, corpus, order, expected):
    """What the networks are told of each of one document's n-grams, by loops."""
    text, values = sentences_of_tokens(batch), batch.values
    terms = [[term for term, _ in sentence] for sentence in text]
    counts = Counter(term for each in terms for term in each)
    holders = Counter(term for each in terms for term in set(each))
    pair_counts = Counter(pair for each in terms for pair in pairwise(each))
    first_marks = dict(token for sentence in text[::-1] for token in sentence[::-1])
    ratio, places = corpus[0][2], defaultdict(list)
    for s, each in enumerate(terms):
        for t in range(len(each) + 1 - order):
            places[tuple(each[t : t + order])].append((s, t))

    def is_content(mark):
        return not mark & tokens.STOP_WORD

    def likely(term, mark):
        return expected[term] * is_content(mark)

    def nearby(s, t, value):
        window = text[s][max(0, t - NEARBY) : t + NEARBY + 1]
        return sum(value(*token) for token in window) - value(*text[s][t])

    def context(s, t):
        marks = [mark for _, mark in text[s]] + [tokens.AFTER_PUNCTUATION]
        flags = (tokens.QUOTED, tokens.BRACKETED, tokens.NUMBER)
        return [
            t > 0 and marks[t] & tokens.CAPITAL > 0,
            *(marks[t] & flag > 0 for flag in flags),
            t == 0 or marks[t] & tokens.AFTER_PUNCTUATION > 0,
            marks[t + 1] & tokens.AFTER_PUNCTUATION > 0,
            nearby(s, t, lambda term, mark: np.log(holders[term]) * is_content(mark)),
            nearby(s, t, lambda term, _: ratio[term]),
        ]

    def pair_at(s, t):
        return pair_counts[tuple(terms[s][t : t + 2])] if t >= 0 else 0

    for (ngram, found), statistics in zip(places.items(), corpus[order - 1].T, strict=True):
        (first, within), held = found[0], sorted({s for s, _ in found})
        own = [len(found), len(held), within, sum(map(len, text[:first])) + within]
        own += [[*held, len(text)][1], len(text) - 1 - held[-1]]
        sizes = [values[name][first] for name in ("full_sentences_before", "preamble_sentences")]
        names = ("centroid_similarity", "highest_later_similarity", "repeated_bigram_share")
        row = [
            *np.log1p(own),
            *statistics,
            *np.log1p([*sizes, len(text[first]), counts.total()]),
            *(first / len(text), ratio[terms[first]].mean()),
            *(values[name][first] for name in (*names, "title_similarity")),
            *np.mean([context(*place) for place in found], axis=0),
            *np.log1p([max(pair_at(s, t + step) for s, t in found) for step in (-1, order - 1)]),
        ]
        if order == 1:
            yield [*row, is_content(first_marks[ngram[0]]), batch.vocabulary.in_title[ngram[0]]]
            continue
        for term in ngram:
            row += [np.log1p(counts[term]), ratio[term], np.log(expected[term])]
            row += [is_content(first_marks[term])]
        densities = [
            sum(likely(*token) for token in text[s]) / (1 + values["content_length"][s])
            for s, _ in found
        ]
        yield [*row, np.mean(densities), np.mean([nearby(*place, likely) for place in found])]


@pytest.mark.parametrize("document", [MARKED, *DOCUMENTS[1:3]])
def test_the_inputs_agree_with_loops(corpus_counts, document):
    batch = batch_of([document])
    corpus = corpus_counts.look_up(batch)
    expected = np.random.default_rng(0).uniform(0.01, 1, corpus[0].shape[1]).astype(np.float32)
    inputs = Inputs(batch, corpus)
    for order, ours in ((1, inputs.of_words()), (2, inputs.of_pairs(expected))):
        plain = np.array(list(plain_inputs(batch, corpus, order, expected)))
        np.testing.assert_allclose(ours.T, plain, atol=1e-4)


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
