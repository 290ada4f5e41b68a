import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from structsum.core.errors import UsageError
from structsum.evaluation.rouge import (
    MEASURES,
    has_unsplit_sentences,
    rouge,
    rouge_scores,
    signature,
)

# Seeded random texts, scored by `ROUGE-1.5.5.pl -x -w 1.2 -d -z SPL`.
PERL_SCORES = Path(__file__).with_name("rouge_w_of_rouge_1.5.5.jsonl")

WORDS = ["a", "The", "the", "runs", "running", "ran", "was", "ponies", "pony", "U.S.", "it's", "42"]
pieces = st.sampled_from([*WORDS, "\n", "\r\n", "."]) | st.text(st.characters(codec="ascii"))
texts = st.lists(pieces, max_size=30).map(" ".join)
documents = st.tuples(texts, st.lists(texts, min_size=1, max_size=3))


@pytest.mark.parametrize("stem", [True, False])
@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(documents, min_size=1, max_size=4))
def test_ascii_text_scores_as_in_rouge_score(stem, batch):
    measures = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    scorer = RougeScorer(measures, use_stemmer=stem)
    expected = [list(scorer.score_multi(theirs, ours).values()) for ours, theirs in batch]
    scores = rouge_scores(*zip(*batch, strict=True), measures=measures, stem=stem)
    np.testing.assert_array_equal(scores, expected)


@pytest.mark.parametrize(
    ("candidate", "reference", "recall", "precision"),
    [
        ("a b c d e f g", "a b c d e f g", 0.67761, 1),
        ("a b c d\ne f g", "a b c d\ne f g", 0.69317, 0.89272),
        ("a x b x c x d", "a b c d e f g", 0.38721, 0.57143),
        ("a b c d e f g", "a x b x c x d", 0.30733, 0.45354),
        ("a b c", "c\na b c", 0.21110, 0.33333),
    ],
)
def test_rouge_w_weights_runs_in_the_reference(candidate, reference, recall, precision):
    score = rouge(candidate, [reference])["rougeW"]
    assert (score.recall, score.precision) == pytest.approx((recall, precision), abs=1e-5)


def test_rouge_w_equals_the_perl_script():
    cases = [json.loads(line) for line in PERL_SCORES.read_text().splitlines()]
    candidates = [case["candidate"] for case in cases]
    references = [[case["reference"]] for case in cases]
    scores = rouge_scores(candidates, references, measures=["rougeW"], stem=False)
    expected = [(case["precision"], case["recall"]) for case in cases]
    np.testing.assert_allclose(scores[:, 0, :2], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("candidate", "reference", "measure", "fmeasure"),
    [
        ("Река вышла из берегов", "река вышла из берегов", "rouge1", 1),
        ("河水上涨", "河水下降", "rouge2", 1 / 3),
        ("schön", "schün", "rouge1", 0),
        ("river rose " * 600, "river fell " * 600, "rougeL", 0.5),
        ("rain rain rain rain", "rain fell", "rouge1", 1 / 3),
        ("Crews cleared roads.\nIt fell.", "It fell.\nCrews cleared roads.", "rougeLsum", 1),
    ],
    ids=["cyrillic", "han", "accents", "long sentence", "repeated words", "swapped lines"],
)
def test_text_that_other_scorers_get_wrong(candidate, reference, measure, fmeasure):
    assert rouge(candidate, [reference])[measure].fmeasure == pytest.approx(fmeasure)


@pytest.mark.parametrize(
    ("candidate", "reference"),
    [(".", "The river fell."), ("", "It fell."), ("It fell.", ""), ("", ""), ("Ice.", "Copper.")],
)
def test_nothing_in_common_scores_zero(candidate, reference):
    assert rouge(candidate, reference) == dict.fromkeys(MEASURES, (0, 0, 0))


def test_split_summaries_finds_sentences_and_keeps_lines():
    candidate = "Crews cleared roads. The river fell.\nflood over"
    reference = "flood over\nThe river fell. Crews cleared roads."
    whole = rouge(candidate, reference)
    split = rouge(candidate, reference, split_summaries=True)
    assert whole["rougeLsum"].fmeasure == 5 / 8
    assert split["rougeLsum"].fmeasure == 1
    assert split["rouge2"] == whole["rouge2"]


def test_sentences_that_share_a_line_are_noticed():
    summaries = [
        "It fell. Crews came.",
        "It fell.\nCrews came.",
        "",
        "Dr. Lee came.",
        "Go. We did.",
    ]
    assert has_unsplit_sentences(summaries).tolist() == [True, False, False, False, True]


def test_a_score_does_not_depend_on_its_batch():
    words = np.random.default_rng(0).choice(list("abcde\n"), (1200, 2, 12))
    candidates, references = zip(*[(" ".join(a), [" ".join(b)]) for a, b in words], strict=True)
    scores = rouge_scores(candidates, references)
    np.testing.assert_array_equal(
        scores[500:530], rouge_scores(candidates[500:530], references[500:530])
    )
    assert rouge_scores([], []).shape == (0, len(MEASURES), 3)


@pytest.mark.parametrize(
    ("candidate", "references"), [("a", []), (None, ["a"]), ("a", [1]), ("a", None)]
)
def test_a_wrong_call_is_refused(candidate, references):
    with pytest.raises(UsageError):
        rouge(candidate, references)


def test_every_setting_changes_the_signature():
    assert len({signature(stem, split) for stem in (True, False) for split in (True, False)}) == 4
