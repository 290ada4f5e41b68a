import gzip
import json
from html.parser import HTMLParser
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
import scipy.stats

import structsum
from pipelines import featurize, predict
from pipelines.summaries import SharedModel
from structsum import cli
from tests.support.runs import (
    article,
    flags,
    json_in,
    rows_in,
    snapshot,
    without_nulls,
    write_articles,
    write_lines,
)


def run(**values):
    return predict.main(flags(**{"model": "lead"} | values))


def last_line(capture):
    return capture.readouterr().err.splitlines()[-1]


def test_the_library_and_beam_agree_from_input_and_features_on_one_and_two_workers(tmp_path, model):
    corpus = write_articles(tmp_path / "big.jsonl", range(2200))
    features = tmp_path / "features"
    assert featurize.main(flags(input=corpus, output=features, feature_set="rich")) == 0
    library = structsum.load(model).summarize_many(structsum.read(corpus))
    expected = [summary.to_dict() for summary in library]

    evaluations = []
    for name, path in {"input": corpus, "features": features}.items():
        for workers in (1, 2):
            out = tmp_path / f"{name}-{workers}"
            assert run(**{name: path}, model=model, output=out, workers=workers) == 0
            rows = rows_in(out)
            assert [{key: row[key] for key in expected[0]} for row in rows] == expected
            assert [row["source"] for row in rows] == [f"big.jsonl:{n + 1}" for n in range(2200)]
            evaluations.append(json_in(out, "report")["evaluation"]["systems"]["model"]["rouge2"])
    assert evaluations[1:] == [pytest.approx(evaluations[0])] * 3


def test_the_reports_figures_are_those_of_the_records(corpus, out, model):
    assert run(input=corpus, model=model, output=out) == 0
    documents, rows = list(structsum.read(corpus)), rows_in(out)
    lead = structsum.load("lead").summarize_many(documents, sentences=2)

    def rouge1(texts):
        pairs = zip(texts, documents, strict=True)
        return np.array([structsum.rouge(t, d.summaries)["rouge1"].fmeasure for t, d in pairs])

    ours = rouge1(row["summary"] for row in rows)
    assert [row["rouge"]["rouge1"]["fmeasure"] for row in rows] == ours.tolist()
    paired = scipy.stats.ttest_rel(ours, rouge1(summary.text for summary in lead))
    scored = json_in(out, "report")["evaluation"]
    gain = scored["gain_over_lead"]["rouge1"]
    assert (gain["low"], gain["high"]) == pytest.approx(paired.confidence_interval())
    assert gain["low"] > 0
    assert scored["systems"]["model"]["rouge1"]["mean"] == pytest.approx(ours.mean())
    assert scored["systems"]["oracle"]["rouge1"]["mean"] == 1
    assert scored["systems"]["lead"]["words"]["mean"] == 20


def test_parquet_holds_what_json_lines_do(tmp_path, model):
    rows = [article(0, desk="sport", year=1999), article(1, summaries=[], desk=None, year=[1])]
    corpus = write_lines(tmp_path / "a.jsonl", rows)
    common = {"input": corpus, "model": model, "explain": True, "keep_fields": ["desk", "year"]}
    for name in ("jsonl", "parquet"):
        assert run(**common, output=tmp_path / name, output_format=name) == 0
    lines, table = rows_in(tmp_path / "jsonl"), rows_in(tmp_path / "parquet")
    assert [(row["desk"], row["year"]) for row in lines] == [("sport", 1999), (None, [1])]
    assert len(lines[0]["explanation"]) == 2
    assert "rouge" not in lines[1]
    for line, row in zip(lines, table, strict=True):
        assert (row["year"], row.pop("_json_fields")) == (str(line["year"]), ["year"])
        assert without_nulls(row) == without_nulls(line) | {"year": ANY, "run_id": ANY}


def test_features_carry_kept_fields_and_say_what_they_lack(tmp_path, out, model, capsys):
    corpus, features = write_articles(tmp_path / "a.jsonl", [0], desk="sport"), tmp_path / "f"
    featurize.main(flags(input=corpus, output=features, keep_fields="desk", feature_set="li-basic"))
    assert run(features=features, output=out, keep_fields="year") == 1
    assert "--keep-fields year" in last_line(capsys)
    assert run(features=features, output=out, model=model) == 1
    assert "--feature-set rich" in last_line(capsys)
    assert run(features=features, output=out, text_field="body") == 2
    assert run(features=features, output=features, overwrite=True) == 2
    assert run(features=features, output=out) == 0
    assert rows_in(out)[0]["desk"] == "sport"


def test_the_report_names_its_model_and_gives_scores_by_a_field(tmp_path, out, capsys):
    rows = [article(n, desk="sport" if n else "arts", text="<p>Goal.</p>") for n in range(3)]
    corpus, features = write_lines(tmp_path / "a.jsonl", rows), tmp_path / "f"
    assert run(input=corpus, output=out, report_by="desk") == 0
    assert "\nsport " in capsys.readouterr().out
    report = json_in(out, "report")
    assert report["model"] == "lead"
    assert [(each["value"], each["scored"]) for each in report["groups"]] == [
        ("sport", 2),
        ("arts", 1),
    ]
    assert "desk" not in rows_in(out)[0]

    featurize.main(flags(input=corpus, output=features, keep_fields="desk", feature_set="li-basic"))
    assert "--text-format" in json_in(features, "report")["warnings"][-1]
    assert run(features=features, output=out, report_by="year", overwrite=True) == 1
    assert "--keep-fields year" in last_line(capsys)
    assert run(features=features, output=out, report_by="desk", overwrite=True) == 0
    assert json_in(out, "report")["groups"] == report["groups"]


def test_a_damaged_feature_shard_is_named(corpus, tmp_path, out, capsys):
    featurize.main(flags(input=corpus, output=tmp_path / "f"))
    [shard] = (tmp_path / "f/features").iterdir()
    shard.write_bytes(shard.read_bytes()[:-100])
    assert run(features=tmp_path / "f", output=out) == 1
    assert shard.name in last_line(capsys)


@pytest.mark.parametrize("source", ["input", "features"])
def test_gold_rejects_documents_with_no_extract_and_scores_the_rest(tmp_path, out, source):
    corpus = write_lines(tmp_path / "a.jsonl", [article(0), article(1, with_extract=True)])
    featurize.main(flags(input=corpus, output=tmp_path / "f"))
    path = {"input": corpus, "features": tmp_path / "f"}[source]
    assert run(**{source: path}, output=out, sentences="gold") == 0
    assert [(row["id"], row["code"]) for row in rows_in(out, "rejects/*")] == [("0", "no_extract")]
    systems = json_in(out, "report")["evaluation"]["systems"]
    assert [systems[name]["extract_f1"]["mean"] for name in ("lead", "oracle")] == [0, 1]


@pytest.mark.parametrize(
    ("asked", "scored"),
    [
        ({}, {"extract": 1, "summaries": 1}),
        ({"labels": "extract"}, {"extract": 1}),
        ({"labels": "summaries"}, {"summaries": 2}),
    ],
)
def test_labels_choose_what_is_scored(tmp_path, out, asked, scored):
    corpus = write_lines(tmp_path / "a.jsonl", [article(0), article(1, with_extract=True)])
    assert run(input=corpus, output=out, **asked) == 0
    assert json_in(out, "report")["evaluation"]["labels"] == scored


def test_references_on_one_line_are_warned_of_until_they_are_split(tmp_path, out, capsys):
    rows = [{"text": "Cats were running. Dogs sleep.", "summaries": "Dogs sleep. The cat runs."}]
    corpus = write_lines(tmp_path / "a.jsonl", rows)

    def lsum(**more):
        assert run(input=corpus, output=out, overwrite=True, **more) == 0
        return rows_in(out)[0]["rouge"]["rougeLsum"]["recall"]

    assert lsum() == 0.8
    assert "--split-summaries" in last_line(capsys)
    assert lsum(split_summaries=True, no_stem=True) == 0.4
    report = json_in(out, "report")
    assert report["warnings"] == []
    assert report["evaluation"]["signature"].startswith("stem:none|sentences:split")


def test_bad_rows_are_rejects_and_the_run_succeeds(tmp_path, out):
    rows = [article(0), *["{broken"] * 2500, {"id": "blank", "text": " "}, article(1)]
    assert run(input=write_lines(tmp_path / "a.jsonl", rows), output=out) == 0
    assert json_in(out, "manifest")["counts"] == {"read": 2503, "written": 3, "rejected": 2500}
    assert [row["status"] for row in rows_in(out)] == ["ok", "empty_document", "ok"]
    assert [reject["row"] for reject in rows_in(out, "rejects/*")] == list(range(2, 2502))


def test_a_damaged_file_is_named_and_gives_status_3_each_time(corpus, out, capsys):
    packed = gzip.compress(write_articles(out / "a.jsonl", range(100, 900)).read_bytes())
    (corpus.parent / "cut.jsonl.gz").write_bytes(packed[: len(packed) // 2])
    for _ in range(2):
        assert run(input=corpus.parent, output=out) == 3
        assert "cut.jsonl.gz" in capsys.readouterr().err
    [reject] = rows_in(out, "rejects/*")
    assert reject["row"] is None
    assert 30 < len(rows_in(out)) == json_in(out, "manifest")["counts"]["written"] < 830


@pytest.mark.parametrize("rows", [[], ["{broken"], [{"id": None, "text": "A b."}]])
def test_nothing_readable_is_a_failure_that_keeps_the_earlier_result(corpus, out, rows, capsys):
    run(input=corpus, output=out)
    before = snapshot(out)
    assert run(input=write_lines(corpus, rows), output=out, overwrite=True) == 1
    assert last_line(capsys).startswith("error: ")
    assert snapshot(out) == before


def test_the_same_run_changes_nothing_and_another_needs_overwrite(corpus, out, capsys):
    assert run(input=corpus, output=out) == 0
    before = snapshot(out)
    assert run(input=corpus, output=out, workers=1) == 0
    assert run(input=corpus, output=out, sentences=1) == 1
    assert "--overwrite" in last_line(capsys)
    assert snapshot(out) == before
    assert run(input=corpus, output=out, sentences=1, overwrite=True) == 0
    assert [len(row["sentences"]) for row in rows_in(out)] == [1] * 30


def test_a_kept_field_may_not_hide_one_of_the_records_own(tmp_path, out):
    corpus = write_articles(tmp_path / "a.jsonl", [0], status="draft")
    assert run(input=corpus, output=out, keep_fields="status") == 2


def test_a_worker_refuses_a_model_that_was_replaced_during_the_run(model):
    with pytest.raises(structsum.StructsumError, match="replaced during the run"):
        SharedModel(str(model), model_id="an earlier one").get()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_hostile_text_stays_text_in_the_page_and_the_log(tmp_path, out, capfd):
    hostile = '"><script src=x>{{ 7*7 }}</script><img onerror=alert(1)>'
    record = dict.fromkeys(("id", "title", "text", "summaries"), hostile)
    write_lines(tmp_path / "in/<img src=x>\x1b[2J.jsonl", [record, "{broken"])
    (tmp_path / "in/<script>\x1b[2J.jsonl.gz").write_bytes(b"not gzip")
    assert run(input=tmp_path / "in", output=out) == 3
    page = Page(out / "report.html")
    assert page.text.count(hostile) == 4
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert "\x1b" not in "".join(capfd.readouterr()) + page.text


def test_samples_are_marked_and_none_means_no_text_in_either_report(corpus, out):
    assert run(input=corpus, output=out, samples=4) == 0
    page = Page(out / "report.html")
    assert (page.tags.count("article"), page.tags.count("mark")) == (4, 12)
    assert "announced" in page.text
    assert "announced" not in json.dumps(json_in(out, "report"))
    assert run(input=corpus, output=out, samples=0, overwrite=True) == 0
    assert "announced" not in Page(out / "report.html").text


def test_auto_is_the_librarys_and_a_model_that_lacks_it_is_refused_at_once(corpus, out, model):
    assert run(input=corpus, output=out, sentences="auto") == 2
    assert not out.exists()
    assert run(input=corpus, output=out, sentences="auto", model=model) == 0
    expected = structsum.load(model).summarize_many(structsum.read(corpus), sentences="auto")
    assert [row["summary"] for row in rows_in(out)] == [summary.text for summary in expected]


def test_damage_that_featurize_met_is_told_by_all_that_use_the_features(corpus, out, capsys):
    (corpus.parent / "cut.jsonl.gz").write_bytes(b"\x1f\x8b cut")
    features, sheet = out.with_name("features"), out.with_name("sheet.csv")
    assert featurize.main(flags(input=corpus.parent, output=features)) == 3
    capsys.readouterr()
    for command, status in (
        (["predict", *flags(features=features, model="lead", output=out)], 3),
        (["train", *flags(features=features, method="nb", output=out.with_name("model"))], 3),
        (["export", str(out), str(sheet)], 0),
    ):
        assert cli.main(command) == status
        assert "cut.jsonl.gz" in capsys.readouterr().err
    assert json_in(out, "manifest")["damaged_files"] == [str(corpus.parent / "cut.jsonl.gz")]


def test_a_path_is_a_file_even_with_the_name_of_a_bundled_model(model, corpus, out, monkeypatch):
    monkeypatch.chdir(corpus.parents[1])
    structsum.load(model).save("./news")
    manifest = predict.predict(predict.PredictConfig(input=corpus, output=out, model=Path("news")))
    assert manifest.settings["model_id"] == structsum.load(model).model_id
