"""What the networks are told of each unigram and bigram, as rows by n-gram."""

import os

import numpy as np

from structsum.compiled import kernel
from structsum.features.batch import Batch
from structsum.text import tokens

WORD_INPUTS, PAIR_INPUTS = 21, 29
NEARBY = 4  # tokens to either side
X = set(os.environ.get("X", "").split(","))


def _log(values):
    return np.log1p(values, dtype=np.float32)


def unigram_inputs(batch: Batch, corpus: np.ndarray) -> np.ndarray:
    terms = batch.unigrams
    rows = _common(batch, terms, corpus, corpus, 1)
    pairs = batch.bigrams
    best = _log(pairs.by_token(pairs.count))
    rows += [_max(terms, best), _max(terms, np.roll(best, 1)), batch.is_content[terms.first_token]]
    if "notitle" not in X:
        rows += [batch.vocabulary.in_title]
    return np.array(rows, np.float32)


def bigram_inputs(
    batch: Batch, corpus: np.ndarray, words: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    terms, pairs = batch.unigrams, batch.bigrams
    rows = _common(batch, pairs, corpus, words, 2)
    best = _log(pairs.by_token(pairs.count))
    rows += [_max(pairs, np.roll(best, -1)), _max(pairs, np.roll(best, 1))]
    for side in (0, 1):
        word = terms.at[pairs.first_token + side]
        rows += [_log(terms.count)[word], words[2][word]]
        if "nostack" not in X:
            rows += [np.log(expected[word]), batch.is_content[pairs.first_token + side]]
        if "wordn" in X:
            rows += [words[0][word]]
    if "nostack" not in X:
        p = expected[terms.at] * batch.is_content
        mean = batch.sentence_sums(p) / (1 + batch.sentence_sums(batch.is_content))
        rows += [
            _max(pairs, mean[batch.token_sentences]),
            pairs.totals(_nearby(batch, p)) / pairs.count,
        ]
    return np.array(rows, np.float32)


def _common(batch, ngrams, corpus, words, n):
    terms, marks = batch.unigrams, batch.words.marks
    first, count = ngrams.first_sentence, ngrams.count.astype(np.float32)
    document = batch.sentence_documents[first]
    sentences = np.diff(batch.sentences.offsets)[document]
    position = batch.positions
    mean = lambda v: ngrams.totals(v) / count
    after = marks & tokens.AFTER_PUNCTUATION > 0
    after[batch.token_offsets[:-1][batch.sentences.lengths > 0]] = True
    content = batch.is_content
    lsf = (np.log(terms.frequency, dtype=np.float32))[terms.at] * content
    r = words[2][terms.at]
    v = batch.values
    ts = batch.token_sentences
    before = np.roll(after, -n)
    before[batch.words.offsets[1:][np.diff(batch.words.offsets) > 0] - n] = True
    rows = [
        _log(count),
        _log(ngrams.frequency),
        _log(position[first]),
        _log(ngrams.first_token - batch.words.offsets[document]),
        _log(ngrams.first_token - batch.token_offsets[first]),
        _log(batch.sentences.lengths[first]),
        _log(np.where(ngrams.frequency > 1, position[ngrams.second_sentence], sentences)),
        _log(np.diff(batch.words.offsets)[document]),
        *corpus,
        mean(batch.is_name),
        mean(marks & tokens.QUOTED > 0),
        mean(after),
        mean(before),
        mean(_nearby(batch, lsf)),
        mean(_nearby(batch, r)),
    ]
    if "last" in X:
        rows += [_log(v["sentences_after"][ngrams.last_sentence]), v["relative_position"][first]]
    if "sent" in X:
        rows += [
            _max(ngrams, v[k][ts])
            for k in (
                "centroid_similarity",
                "highest_later_similarity",
                "repeated_bigram_share",
                "title_similarity",
            )
        ]
        rows += [mean(batch.sentence_means(r)[ts])]
    if "sent1" in X:
        rows += [
            v[k][first]
            for k in (
                "centroid_similarity",
                "highest_later_similarity",
                "repeated_bigram_share",
                "title_similarity",
                "new_word_share",
                "stop_word_share",
            )
        ]
        rows += [batch.sentence_means(r)[first]]
    if "marks" in X:
        rows += [
            mean(marks & tokens.BRACKETED > 0),
            mean(marks & tokens.NUMBER > 0),
            mean(marks & tokens.JOINED > 0),
        ]
    if "cue" in X:
        pairs = batch.bigrams
        r2 = pairs.by_token(batch.__dict__["r2"])
        rows += [
            mean(_nearby(batch, r2)),
            _max(ngrams, batch.sentence_means(r2)[ts] + 3),
            _max(ngrams, r2 + 3),
            _max(ngrams, np.roll(r2, 1) + 3),
        ]
    if "sal" in X:
        s = batch.__dict__["sal"]
        rows += [_max(ngrams, s[ts] + 3), s[first], _log(ngrams.totals(np.maximum(s, 0)[ts]))]
    return rows


def _max(ngrams, values):
    out = np.zeros(len(ngrams.count) + 1, np.float32)
    np.maximum.at(out, ngrams.at, values.astype(np.float32))
    return out[:-1]


def _nearby(batch, values):
    out = np.zeros(len(values), np.float32)
    _window(values.astype(np.float32), batch.token_offsets, out)
    return out


@kernel
def _window(values, offsets, out):
    for s in range(len(offsets) - 1):
        for t in range(offsets[s], offsets[s + 1]):
            total = np.float32(0)
            for o in range(max(offsets[s], t - NEARBY), min(offsets[s + 1], t + NEARBY + 1)):
                total += values[o]
            out[t] = total - values[t]
