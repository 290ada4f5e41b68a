"""The command and what its page holds. tests/integration/test_review_page.py works the page."""

import gzip
import json
import weakref
from pathlib import Path

import msgspec
import numpy as np
import pytest

import structsum
from structsum.cli import main
from structsum.features.featurizer import featurize
from structsum.reports.review_documents import review_documents
from structsum.reports.review_sample import draw_sample
from tests.support.reports import texts_in
from tests.support.review import HOSTILE, MEETING, REPORT, documents_in
from tests.support.runs import article, flags, write_articles, write_lines

PAGE = Path("review.html")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_articles("in/a.jsonl", range(12))


def review(**given):
    return main(["review", *flags(**{"input": "in", "output": PAGE, "model": "lead"} | given)])


def ids(**given):
    assert review(overwrite=True, **given) == 0
    return [each["record"]["id"] for each in documents_in(PAGE)]


def test_the_sample_depends_on_the_seed_and_not_on_order_or_copies():
    first = ids(documents=5)
    assert len(set(first)) == 5
    assert ids(documents=8)[:5] == first != ids(documents=5, seed=1)
    write_articles("in/a.jsonl", [*reversed(range(12)), *range(12)])
    assert ids(documents=5) == first


def test_only_the_sample_is_held():
    alive, most = weakref.WeakSet(), 0

    def corpus():
        nonlocal most
        for number in range(300):
            alive.add(document := structsum.Document(f"It rained {number} days. The river rose."))
            most = max(most, len(alive))
            yield document

    assert len(draw_sample(corpus(), 3, 0)) == 3
    assert most <= 5


def test_the_suggestions_are_the_model_s_at_the_budget():
    assert review(model="news", words=25) == 0
    for each in documents_in(PAGE):
        summary = structsum.summarize(
            article(int(each["record"]["id"]))["text"], model="news", words=25
        )
        assert each["suggested"] == [sentence.index for sentence in summary.sentences] != []


@pytest.mark.parametrize("name", ["report.md", "report.txt", "meeting.txt"])
def test_training_gets_the_features_that_predict_will(name):
    Path(name).write_text(MEETING if "meeting" in name else REPORT)
    assert review(input=name) == 0
    write_lines("extracts.jsonl", [documents_in(PAGE)[0]["record"]])
    families = structsum.load("general").families
    original, handed_on = (
        featurize(list(structsum.read(path)), families) for path in (name, "extracts.jsonl")
    )
    np.testing.assert_equal(dict(handed_on.values), dict(original.values))
    np.testing.assert_equal(tuple(handed_on.words), tuple(original.words))
    np.testing.assert_equal(tuple(handed_on.vocabulary), tuple(original.vocabulary))
    assert original.vocabulary.in_title.any() == (name == "report.md")


def test_a_query_and_a_language_reach_the_command_for_training():
    rows = [article(0, ask=ask, theme="boats") for ask in ("Who?", "When?")]
    write_lines("in/a.jsonl", rows)
    assert review(query_field="ask", language="zh") == 0
    records = [each["record"] for each in documents_in(PAGE)]
    assert {(x["query"], x["theme"]) for x in records} == {("Who?", "boats"), ("When?", "boats")}
    assert not any("summaries" in each or "extract" in each for each in records)
    [command] = texts_in(PAGE.read_text("utf-8"), "#command")
    assert command.endswith("desk.model --language zh --query-field query")


def test_hostile_text_is_kept_whole_and_stays_data():
    write_lines("in/a.jsonl", [{"id": HOSTILE[0], "title": HOSTILE[1], "sentences": HOSTILE}])
    assert review() == 0
    [each] = documents_in(PAGE)
    assert each["record"] == {"id": HOSTILE[0], "title": HOSTILE[1], "sentences": HOSTILE}
    assert len(texts_in(PAGE.read_text("utf-8"), "script, img")) == 2


def test_a_lone_surrogate_does_not_cost_the_record():
    document = structsum.Document("It \ud83d rained. It rose.", id="\udcff", title="A \ud800")
    model = structsum.load("lead")
    [each] = review_documents(draw_sample([document], 1, 0), model, model.budget)
    Path("extracts.jsonl").write_text(json.dumps(msgspec.to_builtins(each.record)))
    [read] = structsum.read("extracts.jsonl")
    assert read.sentences == ("It \ufffd rained.", "It rose.")


def test_what_was_left_out_is_said(capsys):
    write_lines("in/a.jsonl", [article(0), "{broken", {"text": ""}, {"text": "Only one."}])
    assert review() == 0
    log = capsys.readouterr().err
    assert "1 of the rows were left out as bad_json" in log
    assert "the page has 1 of the 40 documents" in log
    Path("in/b.jsonl.gz").write_bytes(gzip.compress(json.dumps(article(1)).encode())[:-20])
    assert review(overwrite=True) == 3
    assert "damaged file" in texts_in(PAGE.read_text("utf-8"), ".warnings li")[0]


def test_with_nothing_to_review_there_is_no_page(capsys):
    write_lines("in/a.jsonl", [{"text": "Only one."}, "{broken"])
    assert review() == 1
    assert "no document with two or more sentences" in capsys.readouterr().err
    assert not PAGE.exists()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "give --overwrite"),
        ({"input": PAGE, "overwrite": True}, "includes review.html"),
        ({"output": "in/page.html"}, "includes in/page.html"),
        ({"output": "in/a.jsonl", "overwrite": True}, "ends in .html"),
    ],
)
def test_no_file_is_replaced_unasked(capsys, given, cause):
    PAGE.write_text("mine")
    assert review(**given) == 2
    assert cause in capsys.readouterr().err
    assert PAGE.read_text() == "mine"
