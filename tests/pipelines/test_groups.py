"""`predict --group-by`: a digest of each group, wherever in the input its documents are."""

import csv
from collections import defaultdict

import pytest

import structsum
from jobs import nightly
from pipelines import featurize, grouping, predict, run
from structsum.cli import main
from tests.support.runs import (
    article,
    flags,
    json_in,
    rows_in,
    without_nulls,
    write_articles,
    write_lines,
)

STORIES = 7


def report_of(number):
    """Those of a story share a desk and a reference."""
    story = number % STORIES
    return article(
        number, story=story, desk=story % 2, page=number, summaries=article(story)["summaries"]
    )


@pytest.fixture
def corpus(tmp_path):
    for part in range(3):
        write_lines(tmp_path / f"in/{part}.jsonl", map(report_of, range(10 * part, 10 * part + 10)))
    return tmp_path / "in"


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr("structsum.corpus.splits.SMALLEST_SPLIT", 1)


def digest(**values):
    return predict.main(flags(**{"model": "lead", "group_by": "story", "workers": 1} | values))


def by_id(folder):
    return {row.pop("id"): row | {"run_id": None} for row in rows_in(folder)}


def test_each_record_is_the_librarys_digest_of_its_group(corpus, model, out, small_tasks):
    kept = ["desk", "page"]
    assert digest(input=corpus, output=out, model=model, words=40, keep_fields=kept, workers=2) == 0
    groups = defaultdict(list)
    for document in structsum.read(corpus, keep_fields="story"):
        groups[str(document.kept["story"])].append(document)
    records, gains = by_id(out), []
    assert records.keys() == groups.keys()
    for name, group in groups.items():
        record, expected = records[name], structsum.load(model).digest(group, words=40)
        assert record["summary"] == expected.text
        assert [(each["id"], each["source"], each["start"]) for each in record["sentences"]] == [
            (group[each.document].id, group[each.document].source, each.start)
            for each in expected.sentences
        ]
        shared = (len(group), int(name) % 2, None)
        assert (record["documents"], record["desk"], record["page"]) == shared
        lead = structsum.summarize(group[0], model="lead", words=40)
        ours, theirs = (
            structsum.rouge(each.text, group[0].summaries)["rouge1"].fmeasure
            for each in (expected, lead)
        )
        assert record["rouge"]["rouge1"]["fmeasure"] == pytest.approx(ours)
        gains.append(ours - theirs)

    manifest, scored = json_in(out, "manifest"), json_in(out, "report")["evaluation"]
    assert manifest["counts"] == {"read": 30, "written": 30, "rejected": 0}
    assert manifest["groups"] == scored["documents"] == STORIES
    assert len(manifest["sizes"]) > 1
    assert sum(size["rows"] for size in manifest["sizes"].values()) == STORIES
    gain = scored["gain_over_lead"]["rouge1"]["mean"]
    assert gain == pytest.approx(sum(gains) / STORIES, abs=1e-4)
    assert scored["systems"]["oracle"]["rouge1"]["mean"] > 0.7  # a document has the reference
    assert not (out / "_work").exists()


def test_under_a_ratio_lead_is_as_long_as_the_digest(corpus, out):
    assert digest(input=corpus, output=out, ratio=0.3) == 0
    systems = json_in(out, "report")["evaluation"]["systems"]
    ours, lead = (systems[name]["words"]["mean"] for name in ("model", "lead"))
    assert lead == pytest.approx(ours, rel=0.2)


def test_features_and_parquet_give_the_same_digests(corpus, model, tmp_path):
    features, asked = tmp_path / "features", {"model": model, "explain": True}
    assert featurize.main(flags(input=corpus, output=features, keep_fields="story")) == 0
    assert digest(input=corpus, output=tmp_path / "a", **asked) == 0
    assert digest(features=features, output=tmp_path / "b", output_format="parquet", **asked) == 0
    stored = by_id(tmp_path / "b")
    assert all(record.pop("story") == name for name, record in stored.items())
    assert all(record.pop("_json_fields") == ["story"] for record in stored.values())
    assert without_nulls(stored) == without_nulls(by_id(tmp_path / "a"))


def test_the_report_and_the_sheet_name_the_sources(corpus, out, tmp_path):
    assert digest(input=corpus, output=out, samples=STORIES, report_by="desk") == 0
    page, report = (out / "report.html").read_text(), json_in(out, "report")
    assert all(document.source in page for document in structsum.read(corpus))
    assert [(each["value"], each["documents"]) for each in report["groups"]] == [("0", 4), ("1", 3)]
    assert report["warnings"] == []
    assert main(["export", str(out), str(tmp_path / "a.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines(True)))
    assert {row["id"]: (row["source"].split("\n"), int(row["documents"])) for row in rows} == {
        name: ([each["source"] for each in record["sentences"]], record["documents"])
        for name, record in by_id(out).items()
    }


def test_a_group_past_a_limit_and_a_document_of_none_are_rejects(tmp_path, out, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_CHARACTERS", 10_000)
    stories = [7, "7", 7.0, True, None, " ", ["a"], *["full"] * 1000, *["many"] * 1001]
    rows = [{"text": "A word.", "story": story} for story in stories]
    rows += [{"text": "A word. " * 700, "story": "long"}] * 2
    assert digest(input=write_lines(tmp_path / "a.jsonl", rows), output=out) == 0
    sizes = {name: record["documents"] for name, record in by_id(out).items()}
    assert sizes == {"7": 3, "true": 1, "full": 1000}
    rejects = sorted((each["row"], each["code"]) for each in rows_in(out, "rejects/*"))
    too_large = [(row, "group_too_large") for row in range(1008, len(rows) + 1)]
    assert rejects == [(5, "no_group"), (6, "no_group"), (7, "no_group"), *too_large]
    assert json_in(out, "manifest")["counts"]["read"] == len(rows)


def _replace_input(corpus, out):
    write_articles(corpus / "0.jsonl", range(5))


def _change_a_word(corpus, out):
    [spool] = out.glob("_work/*/*.jsonl")
    spool.write_bytes(spool.read_bytes().replace(b"Officials", b"Reporters", 1))


def _lose_a_position(corpus, out):
    [spool] = out.glob("_work/*/*.jsonl")
    spool.write_bytes(b"".join(spool.read_bytes().splitlines(True)[:-1]))


def _remove_the_spool(corpus, out):
    [spool] = out.glob("_work/*/*.jsonl")
    spool.unlink()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (_replace_input, "was changed or removed during the run"),
        (_change_a_word, "changed or cut short"),
        (_lose_a_position, "changed or cut short"),
        (_remove_the_spool, "no such file"),
    ],
)
def test_a_fault_between_the_rounds_publishes_nothing(
    fault, message, corpus, out, monkeypatch, capsys
):
    plan = run.plan_key_ranges
    monkeypatch.setattr(run, "plan_key_ranges", lambda *given: fault(corpus, out) or plan(*given))
    assert digest(input=corpus, output=out) == 1
    assert message in capsys.readouterr().err
    assert not [path for path in out.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("wrong", "status", "message"),
    [
        ({"group_by": "stroy"}, 1, "no record has a field 'stroy'"),
        ({"group_by": "theme"}, 1, "has no theme"),
        ({"group_by": ""}, 2, "--group-by"),
        ({"sentences": "gold"}, 2, "a digest has no extract"),
        ({"labels": "extract"}, 2, "written summaries"),
    ],
)
def test_what_cannot_be_digested_is_refused(wrong, status, message, corpus, out, capsys):
    assert digest(input=corpus, output=out, **wrong) == status
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_night_groups_the_rows_that_it_chose(tmp_path, out):
    write_lines(tmp_path / "2026-12-24.jsonl", map(report_of, range(30)))
    config = tmp_path / "nightly.toml"
    paths = f'input = "{tmp_path}/{{date}}.jsonl"\noutput = "{out}/{{date}}"'
    config.write_text(f'{paths}\nmodel = "lead"\ngroup_by = "story"\nwhere = "desk=1"')
    assert nightly.main(flags(config=config, date="2026-12-24")) == 0
    assert sorted(by_id(out / "2026-12-24")) == ["1", "3", "5"]
