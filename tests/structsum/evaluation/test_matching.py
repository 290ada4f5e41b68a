import tracemalloc

import numpy as np
import pytest

from structsum.evaluation.matching import TABLE_CELLS, count_in_order


def in_order(words, candidate_length, exponent, table_cells):
    sentences = np.array([0, candidate_length, len(words)])
    worth = np.arange(len(words) + 1) ** exponent
    words = words.astype(np.int32)
    return count_in_order(words, sentences, np.arange(3), np.array([[0, 1]]), worth, table_cells)


@pytest.mark.parametrize("exponent", [1.0, 1.2])
def test_tracing_in_strips_finds_the_same_subsequence(exponent):
    random = np.random.default_rng(0)
    for reference_length in range(10, 200, 3):
        candidate_length = random.integers(1, 150)
        words = random.integers(4, size=candidate_length + reference_length)
        whole = in_order(words, candidate_length, exponent, TABLE_CELLS)
        assert in_order(words, candidate_length, exponent, 0) == whole


@pytest.mark.parametrize("reference_length", [0, 1, 63, 64, 65, 128, 129, 300])
def test_the_table_of_bits_marks_the_same_words_as_that_of_numbers(reference_length):
    random = np.random.default_rng(reference_length)
    for vocabulary in (1, 2, 5, 40, 400):
        for candidate_length in (1, 7, 64, 200):
            words = random.integers(vocabulary, size=candidate_length + reference_length)
            words = np.unique(words, return_inverse=True)[1].astype(np.int32)
            candidate, reference = words[:candidate_length], words[candidate_length:]
            # Several sentences, so that the union shows which words each subsequence took.
            cuts = np.array([0, len(candidate) // 3, len(candidate), len(words)])
            layout = words, cuts, np.array([0, 2, 3]), np.array([[0, 1]])
            worth = np.arange(len(candidate) + len(reference) + 1.0)
            assert count_in_order(*layout, worth, TABLE_CELLS) == count_in_order(*layout, worth, 0)


def test_long_sentences_need_far_less_memory_than_their_table():
    length = 10_000
    words = np.concatenate([np.tile([0, 1], length // 2), np.tile([0, 2], length // 2)])
    in_order(words[:4], 2, 1.0, TABLE_CELLS)  # compiling is not to be counted
    tracemalloc.start()
    hits, _ = in_order(words, length, 1.0, TABLE_CELLS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert hits == length / 2
    assert TABLE_CELLS / 2 < peak < length**2 / 8
