import pytest

from structsum.content.document import Document
from structsum.runs.totals import RunTotals
from structsum.selection.budget import Budget
from tests.support.reports import assess, report_of
from tests.support.tiny import articles

WHOLE = Budget("ratio", 1)


def book(sentences, **fields):
    lines = [f"Chapter {number} goes on and on and on and on." for number in range(sentences)]
    return Document(sentences=lines, source="books.jsonl:1", **fields)


@pytest.mark.parametrize(
    "references",
    [
        {"summaries": "word " * 30_000},
        {"summaries": "a,b," * 15_000},
        {"summaries": ["word " * 300] * 100},
        {"summaries": "Word." + "\n" * 30_000 + "Word."},
        {"extract": list(range(1000))},
    ],
    ids=["long", "no spaces", "many", "blank lines", "extract"],
)
def test_a_document_too_long_to_score_is_counted_and_named(references):
    totals, rouge = assess([book(1000, **references), *articles(2)], budget=WHOLE)
    report = report_of(totals)
    assert list(rouge) == [1, 2]
    assert (report["counts"]["written"], report["too_long_to_score"]) == (3, 1)
    assert report["evaluation"] == report_of(assess(articles(2), budget=WHOLE)[0])["evaluation"]
    warning = report["warnings"][-1]
    assert "books.jsonl:1, were summarized but not scored" in warning


def test_a_run_with_nothing_short_enough_has_no_evaluation_and_says_why():
    report = report_of(assess([book(1000, summaries="word " * 30_000)], budget=WHOLE)[0])
    assert report["evaluation"] is None
    assert "too long" in report["warnings"][-1]


def test_the_bound_is_on_words_and_not_on_the_documents_length():
    document = book(1000, summaries="Internationalization " * 500)
    assert list(assess([document], budget=WHOLE)[1]) == [0]


def test_the_report_is_the_same_however_the_documents_are_shared_out():
    documents = [
        *articles(30, theme="north"),
        *articles(9, start=25, theme="south", with_extract=True, summaries=[]),
        Document(""),
    ]

    def report(*parts):
        totals = sum((assess(part, "news", report_by="theme")[0] for part in parts), RunTotals())
        return report_of(totals, settings={"report_by": "theme"}), totals.samples

    assert report(documents[2::3], documents[::3], documents[1::3]) == report(documents)


def test_under_auto_lead_takes_as_many_sentences_as_the_model():
    documents = [*articles(4), Document("Unscored."), Document("One alone.", summaries="One.")]
    report = report_of(assess(documents, "news", Budget("auto"))[0])
    systems = report["evaluation"]["systems"]
    assert systems["lead"]["sentences"] == systems["model"]["sentences"]
    assert systems["lead"]["sentences"]["mean"] > 1
