"""The kernels of the layout and the wording, against plain Python on real prose."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from structsum import Document
from structsum.features.layout import FULL_SENTENCE
from structsum.features.wording import THEMATIC_WORDS
from structsum.text import tokens
from tests.support.tiny import MARKED, batch_of, sentences_of_tokens, tiny_documents

DOCUMENTS = [MARKED, Document(sentences=["", "The", "ant"]), *tiny_documents(7, 3, (8, 30))]


def ranks(values):
    return [sum(other > value for other in values) for value in values]


def content(sentence):
    return [term for term, mark in sentence if not mark & tokens.STOP_WORD]


def share(sentence, flag):
    return sum(bool(mark & flag) for _, mark in sentence) / max(len(sentence), 1)


def assert_values(batch, expected):
    for name, column in expected.items():
        assert batch.values[name] == pytest.approx(column, abs=1e-5), name


@pytest.mark.parametrize("document", DOCUMENTS)
def test_the_layout(document):
    batch = batch_of([document])
    text = sentences_of_tokens(batch)
    lengths, places = [len(each) for each in text], range(len(text))
    not_plain = tokens.STOP_WORD | tokens.NUMBER
    full = [sum(not mark & not_plain for _, mark in each) >= FULL_SENTENCE for each in text]
    expected = {
        "position": list(places),
        "relative_position": [place / len(text) for place in places],
        "sentences_after": list(places)[::-1],
        "words_before": [sum(lengths[:place]) for place in places],
        "full_sentences_before": [sum(full[:place]) for place in places],
        "preamble_sentences": [[*full, True].index(True)] * len(text),
        "document_sentences": [len(text)] * len(text),
        "length": lengths,
        "length_rank": ranks(lengths),
        "content_length": [len(content(each)) for each in text],
        "previous_length": [0, *lengths[:-1]],
        "word_length": batch.sentences.characters / np.maximum(lengths, 1),
        "stop_word_share": [share(each, tokens.STOP_WORD) for each in text],
        "upper_case_words": [share(each[1:], tokens.CAPITAL) * len(each[1:]) for each in text],
        "numbers": [share(each, tokens.NUMBER) * len(each) for each in text],
        "quoted_share": [share(each, tokens.QUOTED) for each in text],
        "bracketed_share": [share(each, tokens.BRACKETED) for each in text],
        "punctuation_share": [share(each, tokens.AFTER_PUNCTUATION) for each in text],
    }
    assert_values(batch, expected)


@pytest.mark.parametrize("document", DOCUMENTS)
def test_the_wording(document):
    batch = batch_of([document])
    text = sentences_of_tokens(batch)
    terms = [[term for term, _ in each] for each in text]
    words = [content(each) for each in text]
    counts = Counter(term for each in terms for term in each)
    holders = Counter(term for each in terms for term in set(each))
    pair_holders = Counter(pair for each in terms for pair in set(pairwise(each)))
    new, seen = [], set()
    for each in text:
        firsts = [token for token in each if token[0] not in seen and not seen.add(token[0])]
        new.append(content(firsts))
    introduced = [term for each in new for term in each]
    thematic = sorted(introduced, key=lambda term: -counts[term])[:THEMATIC_WORDS]

    def means(value):
        return np.array([sum(map(value, each)) / max(len(each), 1) for each in words])

    log_counts = means(lambda term: math.log(counts[term]))
    expected = {
        "word_frequency": log_counts,
        "log_likelihood": log_counts - math.log(sum(map(len, words))),
        "thematic_words": [sum(term in thematic for term in each) for each in words],
        "thematic_share": means(lambda term: term in thematic),
        "single_use_share": means(lambda term: counts[term] == 1),
        "new_word_share": [len(a) / max(len(b), 1) for a, b in zip(new, words, strict=True)],
        "later_frequency": [sum(math.log(holders[term]) for term in each) for each in new],
        "repeated_bigram_share": [
            sum(pair_holders[pair] > 1 for pair in pairwise(each)) / max(len(each), 1)
            for each in terms
        ],
    }
    ranked = ("later_frequency", "pagerank", "centroid_similarity", "later_similarity")
    assert_values(batch, expected | {f"{name}_rank": ranks(batch.values[name]) for name in ranked})
