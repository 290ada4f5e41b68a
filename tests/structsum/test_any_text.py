"""For any Unicode text, the offsets give back each sentence and the budget holds."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import structsum
from structsum.text.spans import count_words

PIECES = [
    *("The ferry ran aground", "Mr. Lee", "it floated", "U.S.", "3.5", "東京は雨です", "Привет"),
    *("e\u0301", "👩\u200d💻", "\0", "\ufeff", "\ud800", ". ", "! ", "。", '"', "”"),
    *(" ", "\u00a0", "\t", "\n", "\n\n", "\r", "\r\n", "\u2028", "\x1c", "\n- ", "\n# "),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=60).map("".join)
BUDGETS = st.one_of(
    st.tuples(st.just("sentences"), st.integers(1, 4)),
    st.tuples(st.just("words"), st.integers(1, 30)),
    st.tuples(st.just("characters"), st.integers(1, 120)),
    st.tuples(st.just("ratio"), st.floats(0.05, 1)),
)
HAN_OR_KANA = "\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff"


def least_words(text):
    """Stretches between spaces, or the Han and kana characters of one that has several."""
    return sum(max(1, len(re.findall(f"[{HAN_OR_KANA}]", word))) for word in text.split())


@pytest.mark.parametrize("name", ["news", "lead"])
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(text=TEXTS, budget=BUDGETS)
def test_offsets_give_back_the_sentences_and_the_budget_holds(name, text, budget):
    unit, amount = budget
    summary = structsum.load(name).summarize(text, **{unit: amount})

    sentences = summary.sentences
    assert [text[each.start : each.end] for each in sentences] == [each.text for each in sentences]
    assert all(first.end <= second.start for first, second in pairwise(sentences))
    assert summary.text == "\n".join(" ".join(each.text.split()) for each in sentences)
    assert (summary.status == "ok") == bool(sentences)
    if unit == "ratio":
        # Counted by sentence: "one.Two" is two words once it has been split.
        whole = count_words([each.text for each in structsum.load("lead").score(text)]).sum()
        unit, amount = "words", amount * whole + 1e-6
    used = {
        "sentences": len(sentences),
        "words": least_words(summary.text),
        "characters": len(summary.text),
    }
    assert used[unit] <= amount
