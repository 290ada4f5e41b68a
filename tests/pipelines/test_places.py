"""Titles, places and text, from a file through a run to its records, its report and its export."""

import csv

import pytest

import structsum
from pipelines import featurize, predict
from structsum.cli import main
from tests.support.message_files import webvtt
from tests.support.office_files import pptx, shape, slide
from tests.support.reports import texts_in
from tests.support.runs import flags, json_in, rows_in, without_nulls, write_lines

NOTES = "# Flood notes\n\nThe river rose.\n\n## Bridges\n\nCrews closed the old bridge.\n"
MEETING = (
    "Ann Lee: The pump has failed. We need another.\nBo Chan: I can order one today.\n"
    "Ann Lee: Please do that now.\nBo Chan: It will come on Friday.\n"
)
LISTING = "Run this first.\n\n```\n" + "total = total + next_value(rows)\n" * 5 + "```\n"


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "in/desk=city"
    folder.mkdir(parents=True)
    (folder / "meeting.txt").write_text(MEETING)
    (folder / "notes.md").write_text(NOTES)
    slides = (slide(shape(text)) for text in ("It rained all day.", "Roads were shut."))
    (folder / "slides.pptx").write_bytes(pptx(*slides))
    (folder / "talk.vtt").write_bytes(webvtt((3725.5, 3728, "<v Cy Dale>Boats went out.")))
    return folder.parent


def run(**values):
    return predict.main(flags(**{"model": "lead", "sentences": 20, "workers": 1} | values))


def exported(out):
    assert main(["export", str(out), str(out / "a.csv")]) == 0
    with (out / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("source", "written_as"), [("input", "jsonl"), ("features", "parquet")])
def test_a_record_has_its_title_its_places_and_the_text_that_they_point_into(
    files, out, source, written_as
):
    if source == "features":
        featurize.main(flags(input=files, output=out.with_name("f"), feature_set="li-basic"))
    path = files if source == "input" else out.with_name("f")
    assert run(**{source: path}, output=out, keep_text=True, output_format=written_as) == 0
    meeting, notes, deck, talk = records = without_nulls(rows_in(out))
    for record, document in zip(records, structsum.read(files), strict=True):
        expected = structsum.summarize(document, model="lead", sentences=20).to_dict()
        assert record["sentences"] == expected["sentences"]
        assert record["text"] == document.text
    assert ("title" in meeting, notes["title"]) == (False, "Flood notes")
    assert notes["sentences"][-1]["section"] == "Bridges"
    assert [each["page"] for each in deck["sentences"]] == [1, 2]
    assert talk["sentences"][0]["time"] == 3725.5

    meeting, notes, deck, talk = exported(out)
    assert list(meeting)[4:-2] == ["title", "section", "page", "speaker", "time"]
    assert (talk["speaker"], talk["time"]) == ("Cy Dale", "1:02:05")
    assert meeting["speaker"].split("\n") == ["Ann Lee", "Ann Lee", "Bo Chan", "Ann Lee", "Bo Chan"]
    assert (notes["title"], notes["speaker"], deck["page"]) == ("Flood notes", "", "1\n2")
    assert notes["section"].split("\n")[-1] == "Bridges"
    assert notes["section"].count("\n") == notes["summary"].count("\n")


@pytest.mark.parametrize("written_as", ["jsonl", "parquet"])
def test_a_digest_keeps_the_places_of_documents_that_waited_for_their_group(files, out, written_as):
    assert (
        run(input=files, output=out, group_by="desk", keep_text=True, output_format=written_as) == 0
    )
    [record], documents = without_nulls(rows_in(out)), list(structsum.read(files))
    assert record["texts"] == [document.text for document in documents]
    expected = structsum.load("lead").digest(documents, sentences=20).to_dict()["sentences"]
    for ours, theirs in zip(record["sentences"], expected, strict=True):
        assert theirs.items() <= ours.items()
        assert ours.get("title") == documents[ours["document"]].title
    assert {each.get("page") for each in record["sentences"]} == {None, 1, 2}


@pytest.mark.parametrize("written_as", ["jsonl", "parquet"])
def test_a_kept_field_wins_over_a_title_a_text_or_a_place(tmp_path, out, written_as):
    row = {"body": MEETING, "headline": "Pumps", "title": 7, "text": None, "speaker": "Chair"}
    corpus, kept = write_lines(tmp_path / "a.jsonl", [row]), ["title", "text", "speaker"]
    fields = {"text_field": "body", "title_field": "headline", "keep_fields": kept}
    assert run(input=corpus, output=out, keep_text=True, output_format=written_as, **fields) == 0
    [record], [line] = rows_in(out), exported(out)
    assert (str(record["title"]), record["text"], record["speaker"]) == ("7", None, "Chair")
    assert list(line.items())[4:-2] == [("title", "7"), ("text", ""), ("speaker", "Chair")]


def test_plain_articles_get_no_new_field_and_no_new_column(corpus, out):
    assert run(input=corpus, output=out) == 0
    record = rows_in(out)[0]
    assert not {"title", "text"} & record.keys()
    assert list(record["sentences"][0]) == ["index", "start", "end", "text", "score", "rank"]
    assert list(exported(out)[0])[-3:] == ["rougeLsum", "risk", "flaws"]


@pytest.mark.parametrize("more", [{}, {"group_by": "id"}, {"split_summaries": True}])
def test_every_system_is_scored_with_its_speakers_names_as_the_rouge_command_does(
    tmp_path, out, more
):
    whole = structsum.summarize(MEETING, model="lead", sentences=20).text
    assert whole.startswith("Ann Lee: ")
    corpus = write_lines(tmp_path / "a.jsonl", [{"id": 1, "text": MEETING, "summary": whole}])
    assert run(input=corpus, output=out, **more) == 0
    [record], systems = rows_in(out), json_in(out, "report")["evaluation"]["systems"]
    assert record["summary"] == whole
    for scores in systems.values():
        assert (scores["rouge2"]["mean"], scores["words"]["mean"]) == (1, len(whole.split()))
    page = (out / "report.html").read_text()
    assert texts_in(page, ".speaker") == [each["speaker"] for each in record["sentences"]]


def test_the_first_documents_that_are_mostly_not_quoted_are_named_however_work_is_divided(
    tmp_path, out, monkeypatch
):
    rows = [{"text": LISTING if row % 3 == 0 else "The river rose."} for row in range(1, 25)]
    corpus = write_lines(tmp_path / "a.jsonl", rows)
    monkeypatch.setattr("structsum.corpus.splits.SMALLEST_SPLIT", 1)
    for more in ({}, {"workers": 2}, {"group_by": "id"}):
        assert run(input=corpus, output=out, text_format="markdown", overwrite=True, **more) == 0
        [warning] = [each for each in json_in(out, "report")["warnings"] if "quoted" in each]
        assert warning.startswith("in 8 of the 24 documents")
        assert "a.jsonl:3, a.jsonl:6, a.jsonl:9, a.jsonl:12, a.jsonl:15 and 3 more" in warning


@pytest.mark.parametrize("written_as", ["jsonl", "parquet"])
def test_risk_and_flaws_are_in_the_record_and_the_export_unless_a_kept_field_is(
    written_as, tmp_path
):
    text = "p { margin: 0; top: 0; }"
    corpus = write_lines(tmp_path / "a.jsonl", [{"text": text, "risk": "credit"}])
    for name, kept, risk in (("ours", {}, 0.97), ("theirs", {"keep_fields": ["risk"]}, "credit")):
        out = tmp_path / name
        assert run(input=corpus, output=out, output_format=written_as, **kept) == 0
        [record], [line] = rows_in(out), exported(out)
        assert (record["risk"], record["flaws"]) == (risk, ["not_prose"])
        assert (line["risk"], line["flaws"]) == (str(risk), "not_prose")
