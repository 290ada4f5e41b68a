import re
from pathlib import Path

from structsum.content.document import Document, Reject
from structsum.reports.run import report_files, score_table
from structsum.runs.report import read_report
from structsum.runs.totals import RunTotals
from tests.support.reports import assess, built_report, night, tables_in, texts_in
from tests.support.tiny import articles

STORED = Path(__file__).parents[2] / "stored/features"


def page_of(totals, **given):
    return report_files(built_report(totals, **given), totals.samples)["report.html"].decode()


def test_the_page_opens_with_its_night_and_its_model():
    page = page_of(assess(articles(2))[0], model_name="models/desk.model", date="2026-03-01")
    assert texts_in(page, "h1") == ["Summaries of 2 documents for 2026-03-01"]
    about = " ".join(texts_in(page, "h1 + p")[0].split())
    assert about.startswith("Model models/desk.model (method lead, id feedfacefeedface)")
    assert about.endswith("finished 2026-03-02 01:00:00 UTC")


def test_earlier_nights_are_shown_even_those_whose_reports_lack_the_figures():
    stored = read_report(str(STORED))
    assert score_table(stored) == []
    nights = [night([Document("One two three.")]), stored.as_night("2026-02-28")]
    totals, _ = assess([Document("One two three four."), Document("")])
    *_, (headings, *rows) = tables_in(page_of(totals, nights=nights, date="2026-03-02"))
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    assert columns[""] == ("2026-03-02", "2026-03-01", "2026-02-28 another model")
    assert columns["Empty"] == ("50.0%", "0.0%", "–")
    assert columns["Words a document"] == ("2.0", "3.0", "–")
    assert columns["Missing inputs"] == ("0", "0", "–")
    assert columns["Risky"] == ("50.0%", "0.0%", "–")
    assert "ROUGE-1" not in columns


def test_groups_are_on_the_page_and_in_the_terminal():
    documents = [*articles(20, theme="north"), *articles(1, 20)]
    totals, _ = assess(documents, report_by="theme")
    given = {"settings": {"report_by": "theme"}}
    _, north, other = tables_in(page_of(totals, **given))[-1]
    assert (north[:2], other[:2]) == (["north", "20"], ["(no theme)", "1"])
    *_, north, other = score_table(built_report(totals, **given))
    assert north.endswith("+0.00 (the same)")
    assert other.endswith("+0.00 (too few to tell)")


def test_no_control_character_reaches_the_page_and_white_space_stays_white():
    text = "Rain\x00 fell\x1b[2J on\u202e the\x9b town.\r\n\r\nCrews\tcame."
    totals, _ = assess(
        [Document(text, id=text, title=text, theme=text, summaries=text)], report_by="theme"
    )
    totals += RunTotals.of_rejects([Reject(None, text, None, "bad_file", text)])
    page = page_of(totals, model_name=text, missing=[text], settings={"report_by": "theme"})
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", page)
    assert texts_in(page, "mark") == [r"Rain\x00 fell\x1b[2J on\u202e the\x9b town.", "Crews came."]
