import gzip
import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from jobs import nightly
from pipelines import featurize
from tests.support.runs import (
    article,
    flags,
    json_in,
    rewrite_keeping_size_and_time,
    rows_in,
    write_articles,
    write_lines,
)

PATHS = 'input = ["in/{date}/"]\noutput = "out/{date}"\n'


@pytest.fixture
def night(tmp_path, monkeypatch, capsys):
    """Runs a night of March 2026. Gives its status, its lines by day, and its log."""
    monkeypatch.chdir(tmp_path)

    def run(day, config="", *more, paths=PATHS):
        Path("nightly.toml").write_text(f'{paths}model = "lead"\n{config}')
        capsys.readouterr()
        status = nightly.main(["--config=nightly.toml", f"--date=2026-03-0{day}", *more])
        printed, log = capsys.readouterr()
        lines = map(json.loads, printed.splitlines())
        return status, {int(line["date"][-2:]): line for line in lines}, log

    return run


def arrive(day, name, numbers, **fields):
    return write_articles(f"in/2026-03-0{day}/{name}.jsonl", numbers, **fields)


def ran(result):
    status, lines, _ = result
    return status, [day for day, line in lines.items() if line["ran"]]


def test_a_week_with_a_missed_night_a_late_file_a_rewritten_folder_and_a_corrupt_file(night):
    config = 'lookback_days = 7\n[limits]\nmin_documents = 1\n[beam]\nrunner = "DirectRunner"'
    arrive(1, "a", range(10))
    assert ran(night(1, config)) == (0, [1])
    assert ran(night(1, config)) == (0, [])

    arrive(2, "a", range(10, 20))  # and no night runs
    arrive(3, "a", range(20, 30))
    assert ran(night(3, config)) == (0, [2, 3])

    arrive(2, "late", range(30, 35))
    arrive(4, "a", range(35, 40))
    assert ran(night(4, config)) == (0, [2, 4])

    shutil.rmtree("in/2026-03-01")
    arrive(1, "part-0", range(5))
    arrive(1, "part-1", range(5, 10))
    arrive(5, "a", range(40, 50))
    assert ran(night(5, config)) == (0, [1, 5])

    arrive(6, "a", range(50, 55))
    corrupt = Path("in/2026-03-06/b.jsonl.gz")
    corrupt.write_bytes(b"not gzip")
    assert ran(result := night(6, config)) == (3, [6])
    assert result[1][6]["damaged_files"] == [str(corrupt.absolute())]
    assert ran(night(6, config)) == (3, [])

    shutil.rmtree("in/2026-03-03")  # old input expires
    arrive(7, "a", range(56, 60))
    assert ran(night(7, config)) == (0, [7])
    corrupt.write_bytes(gzip.compress(json.dumps(article(55)).encode()))
    assert ran(night(7, config)) == (0, [6])

    rows = rows_in("out", "*/summaries/*")
    assert sorted(int(row["id"]) for row in rows) == list(range(60))
    assert rows[0]["source"] == "2026-03-01/part-0.jsonl:1"
    assert not rows_in("out", "*/rejects/*")
    previous = json_in("out/2026-03-07", "report")["previous_nights"]
    assert [each["counts"]["written"] for each in previous] == [5, 10, 5, 10, 15, 10]
    page = Path("out/2026-03-07/report.html").read_text()
    assert "2026-03-02" in page
    assert "announced" not in page


@pytest.mark.parametrize(
    ("limit", "fields", "crossed"),
    [
        ("rejected_share = 0.2", {}, False),
        ("rejected_share = 0.19", {}, True),
        ("min_documents = 4", {}, False),
        ("min_documents = 5", {}, True),
        ("rouge1_over_lead = 0.0", {}, False),
        ("rouge1_over_lead = 0.01", {}, True),
        ("rouge1_over_lead = 0.0", {"summaries": []}, True),
    ],
)
def test_a_crossed_limit_publishes_names_itself_and_gives_status_3(night, limit, fields, crossed):
    write_lines("in/2026-03-01/a.jsonl", [*(article(n, **fields) for n in range(4)), "{broken"])
    name = limit.split()[0]
    for _ in range(2):
        status, lines, log = night(1, f"[limits]\n{limit}")
        assert (status, lines[1]["limits_crossed"]) == ((3, [name]) if crossed else (0, []))
        assert (f"limit crossed: {name}" in log) == crossed
    assert len(rows_in("out/2026-03-01")) == 4


def test_a_night_with_no_references_is_watched_too(night):
    paths = 'input = ["in/{date}/", "wire/{date}.jsonl"]\noutput = "out/{date}"\n'
    names = ["empty_share", "repeated_share", "missing_inputs", "length_change"]
    limits = "[limits]\n" + "".join(f"{name} = 0\n" for name in names)
    arrive(1, "a", range(3), summaries=[])
    write_articles("wire/2026-03-01.jsonl", [3], summaries=[])
    assert ran(night(1, limits, paths=paths)) == (0, [1])

    write_lines("in/2026-03-02/a.jsonl", [{"text": text} for text in ["", *["Not found."] * 7]])
    status, _, log = night(2, paths=paths)
    assert (status, log.count("; check the input")) == (0, 4)
    assert "no file is at wire/2026-03-02.jsonl" in log
    status, lines, _ = night(2, limits, "--overwrite", paths=paths)
    assert (status, lines[2]["limits_crossed"]) == (3, names)
    assert "8 documents for 2026-03-02" in Path("out/2026-03-02/report.html").read_text()


def test_no_input_for_the_date_fails_unless_that_is_allowed(night):
    status, lines, _ = night(1)
    assert status == 1
    assert "no input at in/2026-03-01/" in lines[1]["error"]
    assert ran(night(1, "[limits]\nmin_documents = 0")) == (0, [])
    arrive(1, "empty", [])
    assert ran(night(1)) == (1, [])
    assert ran(night(1, "[limits]\nmin_documents = 0")) == (0, [1])


def test_a_date_that_fails_does_not_hold_up_the_others(night):
    write_lines("in/2026-03-01/a.jsonl", ["{broken"])
    arrive(2, "a", [0])
    assert ran(night(2, "lookback_days = 1")) == (1, [2])


def test_new_settings_redo_a_date_only_with_overwrite(night):
    arrive(1, "a", [0])
    night(1)
    left_alone = night(1, "sentences = 1\nno_stem = true")
    assert ran(left_alone) == (0, [])
    assert "--overwrite would redo it" in left_alone[2]
    assert ran(night(1, "sentences = 1\nno_stem = true", "--overwrite")) == (0, [1])
    assert len(rows_in("out/2026-03-01")[0]["sentences"]) == 1


def test_a_file_that_kept_its_size_and_time_redoes_its_date(night):
    path = write_lines("in/2026-03-01/a.jsonl", [{"text": "The fine is 100 pounds."}])
    assert ran(night(1)) == (0, [1])
    rewrite_keeping_size_and_time(path, "100", "900")
    assert ran(night(1)) == (0, [1])
    assert rows_in("out/2026-03-01")[0]["summary"] == "The fine is 900 pounds."


def test_a_date_whose_stored_manifest_has_no_revisions_is_redone_only_if_rewritten(night):
    path = write_lines("in/2026-03-01/a.jsonl", [{"text": "The fine is 100 pounds."}])
    night(1)
    manifest = json_in("out/2026-03-01", "manifest")
    del manifest["inputs"][0]["revision"]
    Path("out/2026-03-01/manifest.json").write_text(json.dumps(manifest))
    assert ran(night(1)) == (0, [])

    manifest["finished_at"] = (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    Path("out/2026-03-01/manifest.json").write_text(json.dumps(manifest))
    rewrite_keeping_size_and_time(path, "100", "900")
    assert ran(night(1)) == (0, [1])
    assert rows_in("out/2026-03-01")[0]["summary"] == "The fine is 900 pounds."


def test_late_references_redo_their_date(night):
    config = 'references = ["references/{date}.jsonl"]'
    arrive(1, "a", [0], summaries=[])
    assert ran(night(1, config)) == (0, [1])
    write_lines("references/2026-03-01.jsonl", [{"id": "0", "summary": "Officials announced."}])
    assert ran(night(1, config)) == (0, [1])
    assert "rouge" in rows_in("out/2026-03-01")[0]


def test_a_night_can_read_features(night):
    featurize.main(flags(input=arrive(2, "a", [0]), output="f/2026-03-02"))
    paths = 'features = "f/{date}"\noutput = "out/{date}"\n'
    assert ran(night(2, "lookback_days = 1", paths=paths)) == (0, [2])


@pytest.mark.usefixtures("night")
def test_the_date_is_yesterday_by_default(capsys):
    Path("a.toml").write_text(PATHS + 'model = "lead"')
    before = datetime.now(UTC).date() - timedelta(1)
    nightly.main(["--config", "a.toml"])
    after = datetime.now(UTC).date() - timedelta(1)
    assert json.loads(capsys.readouterr().out)["date"] in (str(before), str(after))


@pytest.mark.parametrize(
    ("paths", "config", "message"),
    [
        (PATHS, "sentenses = 3", "sentenses"),
        (PATHS, "stem = false", "stem"),
        (PATHS, 'literal_quotes = "no"', "literal_quotes"),
        (PATHS, "sentences = 2\nwords = 50", "one budget"),
        (PATHS, "lookback_days = -1", "lookback_days"),
        (PATHS, "[limits]\nrejects = 1", "rejects"),
        (PATHS, "[beam]\nrunnr = 'x'", "runnr"),
        (PATHS, "sentences = three", "line 4"),
        ('input = "in/{date}"\noutput = "out"\n', "", "output must hold {date}"),
        ('input = ["in/{date}", "wire/"]\noutput = "o/{date}"\n', "", "wire/ would be the same"),
        ('input = "in/{date}"\n', "", "output"),
    ],
)
def test_a_mistake_in_the_configuration_is_one_line(night, paths, config, message):
    status, lines, log = night(1, config, paths=paths)
    assert (status, lines) == (2, {})
    [line] = log.splitlines()
    assert "nightly.toml" in line
    assert message in line


@pytest.mark.parametrize(
    ("toml", "values"),
    [
        ('sentences = "3"\nworkers = "2"', {"sentences": 3, "workers": 2}),
        ('sentences = ["gold"]\nsamples = [4]', {"sentences": "gold", "samples": 4}),
        ("ratio = 1\nid_field = 0", {"ratio": 1.0, "id_field": "0"}),
        ('text-field = "3"\nno-stem = true', {"text_field": "3", "no_stem": True}),
        ('keep_fields = "desk"\nreferences = []', {"keep_fields": ["desk"]}),
        ('explain = false\nlabels = "extract"', {"labels": "extract"}),
        ('sentences = "auto"', {"sentences": "auto"}),
        (
            '[beam]\nrunner = "Prism"\nworkers = 2\nexperiments = ["a", "b"]\nstreaming = false',
            {"runner": "Prism", "workers": 2, "beam_flags": ["--experiments=a", "--experiments=b"]},
        ),
    ],
)
def test_the_file_takes_each_spelling_that_a_command_line_would(tmp_path, toml, values):
    (tmp_path / "a.toml").write_text(f'{PATHS}model = "lead"\n{toml}')
    config = nightly.read_config(str(tmp_path / "a.toml"))
    assert config == nightly.NightlyConfig(
        input="in/{date}/", output="out/{date}", model="lead", date=config.date, **values
    )
