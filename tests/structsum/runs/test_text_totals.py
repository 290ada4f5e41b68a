import numpy as np
import pytest

from structsum.content.document import Document
from structsum.features.featurizer import featurize
from structsum.runs.text_totals import MOST_HASHES, TextTotals


def totals_of(texts):
    documents = [Document(text) for text in texts]
    return TextTotals.of(documents, featurize(documents, ()))


def test_empty_texts_are_no_repeats_and_case_and_spacing_hide_none():
    texts = ["", " \n", "Not found.", "NOT  found.", "Not found. ", "Fish &amp; chips", "A b. C."]
    assert totals_of([*texts, "C. A b."]).means() == {
        "empty_share": 2 / 8,
        "repeated_share": 2 / 8,
        "markup_share": 1 / 8,
        "words": 15 / 8,
    }


@pytest.mark.parametrize(("copies", "margin"), [(0, 0), (100_000, 1200)])
def test_many_texts_take_bounded_memory_and_add_up_alike_in_any_parts(copies, margin):
    texts = np.array([*(f"Story {n}." for n in range(100_000)), *["Story 7."] * copies])
    whole = totals_of(texts.tolist())
    shuffled = np.random.default_rng(0).permutation(texts)
    parts = [totals_of(part.tolist()) for part in np.split(shuffled, [10, 30_000, 31_000])]
    assert sum(parts, TextTotals()) == whole
    assert len(whole.lowest_hashes) == 8 * MOST_HASHES
    assert whole.repeated == pytest.approx(copies, abs=margin)
