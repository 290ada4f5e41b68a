import numpy as np
import pytest
from scipy import stats

from structsum.content.document import Document
from structsum.evaluation.rouge import rouge
from structsum.experiment.comparisons import System
from structsum.experiment.results import build_report, summary_records
from structsum.learning.solver import TOLERANCE
from tests.support.experiments import cell, documents, experiment

CORPUS = [
    *documents(range(30), with_extract=True, theme="north"),
    *documents(range(30, 50), with_extract=True, theme="south"),
]
REFERENCES = [document.summaries[0] for document in CORPUS]


@pytest.fixture(scope="module")
def compared():
    northern = [text if index < 30 else "" for index, text in enumerate(REFERENCES)]
    tools = {"northern": northern, "rewriter": [text.upper() for text in REFERENCES]}
    methods = ["lead", "lr:features=rich"]
    plan, results = experiment(
        documents=CORPUS, folds=2, methods=methods, tools=tools, report_by="theme"
    )
    [table] = build_report(plan, results)["tables"]
    return table, list(summary_records(plan.prepared, results))


def scores_of(records, system, measure):
    own = [each for each in records if (each["system"], each["small"]) == (system, False)]
    return np.array([each["scores"][measure] for each in own])


def test_a_trained_method_finds_what_lead_misses(compared):
    table, _ = compared
    assert cell(table, "lead", "extract_fmeasure")["score"]["mean"] == 0
    for small in (False, True):
        assert cell(table, "lr:features=rich", "extract_fmeasure", small=small)["gain"]["low"] > 0.8


def test_each_documents_scores_are_those_of_its_own_summary(compared):
    _, records = compared
    assert len(records) == 5 * len(CORPUS)
    for record in records[::7]:
        expected = rouge(record["summary"], REFERENCES[int(record["id"])])["rouge2"].recall
        assert record["scores"]["rouge2_recall"] == pytest.approx(expected, abs=1e-6)


def test_a_gain_is_a_paired_test_corrected_for_its_column(compared):
    table, records = compared
    ours, lead = (scores_of(records, name, "rouge1_fmeasure") for name in ("northern", "lead"))
    gains = {
        row["label"]: cell(table, row["label"], "rouge1_fmeasure")["gain"] for row in table["rows"]
    }
    assert gains["lead"] is None
    assert gains["northern"]["mean"] == pytest.approx((ours - lead).mean(), abs=1e-6)
    # It is the weakest of the column's three tests, which Holm's correction leaves as it is.
    assert gains["northern"]["p_value"] == pytest.approx(
        stats.ttest_rel(ours, lead).pvalue, rel=1e-3
    )
    strongest = stats.ttest_rel(scores_of(records, "rewriter", "rouge1_fmeasure"), lead).pvalue
    assert gains["rewriter"]["p_value"] / strongest == pytest.approx(3, rel=1e-2)


def test_scores_are_broken_down_by_a_field(compared):
    table, _ = compared
    means = [
        cell(table, "northern", "extract_fmeasure", group=group)["score"]["mean"]
        for group in ("north", "south", None)
    ]
    assert means == [1, 0, 0.6]


def test_a_tool_that_rewrites_sentences_has_rouge_but_no_extract_f1(compared):
    table, _ = compared
    assert cell(table, "rewriter", "rouge1_fmeasure")["score"]["mean"] == 1
    assert cell(table, "rewriter", "extract_fmeasure") == {
        "status": "ok",
        "score": None,
        "gain": None,
    }


def test_a_collapse_has_no_score_and_the_rest_goes_on():
    # Each text is labelled both ways, so no weights can beat zero.
    sentences = ["Rain fell on the town.", "Crews cleared many flooded northern roads."]
    corpus = [Document(sentences=sentences, extract=[index]) for index in (0, 1)]
    plan, results = experiment(documents=corpus, test=corpus, methods=["indstr-svm", "lead"])
    report = build_report(plan, results)
    [table] = report["tables"]
    assert results[System("indstr-svm")] == [None]
    assert report["systems"][0]["collapsed_folds"] == [0]
    assert cell(table, "indstr-svm", "words") == {
        "status": "collapsed",
        "score": None,
        "gain": None,
    }
    assert cell(table, "lead", "extract_fmeasure")["score"]["mean"] == 0.5
    assert cell(table, "lead", "extract_fmeasure")["gain"] is None


def test_a_fit_that_stops_with_a_wide_gap_is_marked():
    plan, results = experiment(documents=CORPUS[:9], test=CORPUS[9:11], methods=["svm-map:c=0.01"])
    [(system, [result])] = results.items()
    assert 0 <= result.gap <= TOLERANCE
    for gap, status in ((result.gap, "ok"), (0.5, "unconverged")):
        [table] = build_report(plan, {system: [result._replace(gap=gap)]})["tables"]
        assert cell(table, system.name, "words")["status"] == status


def test_no_test_is_made_on_a_handful_of_documents():
    tools = {"copier": REFERENCES[:6]}
    plan, results = experiment(documents=CORPUS[:6], folds=2, methods=["lead"], tools=tools)
    [table] = build_report(plan, results)["tables"]
    gain = cell(table, "copier", "rouge1_fmeasure")["gain"]
    assert gain["mean"] > 0
    assert gain["p_value"] is None


def test_a_speakers_name_is_no_part_of_a_sentence_and_no_redundancy():
    turns = ["Pumps failed.", "Order more.", "Crews wait.", "Friday then."]
    text = "\n".join(f"{name}: {turn}" for name, turn in zip(["Ann", "Bo"] * 2, turns, strict=True))
    meetings = [Document(f"{text} Item {n}.", id=n, summaries="Pumps failed.") for n in range(4)]
    theirs = {"tool": ["Ann: Pumps failed."] * 4}
    plan, results = experiment(documents=meetings, folds=2, methods=["lead"], tools=theirs)
    records = list(summary_records(plan.prepared, results))
    assert records[0]["summary"].count("Ann: ") == 2
    assert scores_of(records, "lead", "redundancy").tolist() == [0] * 4
    assert [each["extract"] for each in records if each["system"] == "tool"] == [[0]] * 4
