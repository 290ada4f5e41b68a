"""A run never loses or doubles a document in silence, and a rerun mends what can be mended."""

import json
import os

import pytest

from pipelines import featurize, predict
from pipelines.executors.local import LocalExecutor
from structsum.storage import output
from tests.support.runs import (
    flags,
    json_in,
    rewrite_keeping_size_and_time,
    rows_in,
    snapshot,
    write_articles,
    write_lines,
)


def run(**values):
    return predict.main(flags(**{"model": "lead"} | values))


def ids(folder):
    return [row["id"] for row in rows_in(folder)]


def after_the_first_task(monkeypatch, change):
    run_tasks = LocalExecutor.run

    def interrupted(executor, tasks, tick):
        yield from run_tasks(executor, tasks[:1], tick)
        change()
        yield from run_tasks(executor, tasks[1:], tick)

    monkeypatch.setattr(LocalExecutor, "run", interrupted)


@pytest.mark.parametrize("change", ["replaced", "removed"])
def test_an_input_that_changes_during_the_run_fails_it(corpus, out, monkeypatch, capsys, change):
    run(input=corpus, output=out)
    earlier = snapshot(out)
    write_articles(corpus, range(1500))
    changes = {
        "replaced": lambda: write_articles(corpus, reversed(range(1500))),
        "removed": corpus.unlink,
    }
    after_the_first_task(monkeypatch, changes[change])
    assert run(input=corpus, output=out, overwrite=True) == 1
    assert f"{corpus} was changed or removed during the run" in capsys.readouterr().err
    assert snapshot(out) == earlier


@pytest.fixture
def partly_read(corpus, out, monkeypatch):
    """A run that was denied one of its two files."""
    denied = str(write_articles(corpus.parent / "denied.jsonl", range(30, 35)))

    def guarded(path, mode, **more):
        if path == denied:
            raise PermissionError(13, "Permission denied")
        return open(path, mode, **more)

    with monkeypatch.context() as patch:
        for module in ("structsum.storage.files", "fsspec.implementations.local"):
            patch.setattr(f"{module}.open", guarded, raising=False)
        assert run(input=corpus.parent, output=out) == 3
    assert len(ids(out)) == 30


@pytest.mark.usefixtures("partly_read")
def test_a_file_that_was_unreadable_is_tried_again(corpus, out):
    assert run(input=corpus.parent, output=out) == 0
    assert ids(out) == list(map(str, range(35)))
    assert json_in(out, "report")["rejects"] == {}
    assert not rows_in(out, "rejects/*")


@pytest.mark.usefixtures("partly_read")
def test_a_second_try_that_dies_as_it_publishes_leaves_the_first_whole(corpus, out, monkeypatch):
    first, move = snapshot(out), output.move

    def all_but_the_commit(source, target, *more):
        if target.endswith("manifest.json"):
            raise KeyboardInterrupt
        move(source, target, *more)

    monkeypatch.setattr(output, "move", all_but_the_commit)
    assert run(input=corpus.parent, output=out) == 130
    assert snapshot(out) == first


@pytest.mark.parametrize("pattern", ["summaries/*", "rejects/*", "report.json"])
@pytest.mark.parametrize("size", [0, 50])
def test_a_rerun_mends_a_file_that_was_cut_short(tmp_path, out, pattern, size):
    corpus = write_lines(tmp_path / "a.jsonl", [{"id": 1, "text": "A b."}, "{broken"])
    run(input=corpus, output=out)
    [path] = out.glob(pattern)
    whole = path.stat().st_size
    os.truncate(path, size)
    assert run(input=corpus, output=out) == 0
    assert path.stat().st_size == whole


@pytest.mark.parametrize("output_format", ["jsonl", "parquet"])
def test_the_manifest_has_each_shards_bytes_and_rows(corpus, out, output_format):
    run(input=corpus, output=out, output_format=output_format)
    [(name, size)] = json_in(out, "manifest")["sizes"].items()
    assert size == {"bytes": (out / name).stat().st_size, "rows": 30}


def test_a_folder_whose_manifest_has_no_sizes_is_still_finished(corpus, out, capsys):
    run(input=corpus, output=out)
    manifest = json_in(out, "manifest")
    del manifest["sizes"]
    (out / "manifest.json").write_text(json.dumps(manifest))
    assert run(input=corpus, output=out) == 0
    assert "already holds" in capsys.readouterr().err


def test_files_of_one_name_give_their_rows_different_ids(tmp_path, out):
    for desk in ("wire", "blogs"):
        write_lines(tmp_path / desk / "a.jsonl", [{"text": "A b."}])
    assert run(input=[tmp_path / "wire", tmp_path / "blogs"], output=out) == 0
    assert ids(out) == ["wire/a.jsonl:1", "blogs/a.jsonl:1"]


def test_an_overlap_is_refused_before_anything_is_touched(corpus, out):
    inside = write_articles(out / "_work/a.jsonl", [0])
    assert run(input=inside, output=out) == 2
    assert inside.exists()
    assert run(input=corpus.parent, output=corpus.parent / "out") == 2
    assert os.listdir(corpus.parent) == [corpus.name]


@pytest.mark.parametrize("overwrite", [{}, {"overwrite": True}], ids=["plain", "overwrite"])
@pytest.mark.parametrize("job", [predict, featurize], ids=["predict", "featurize"])
def test_an_input_that_kept_its_size_and_time_is_read_again(tmp_path, out, job, overwrite):
    corpus = write_lines(tmp_path / "a.jsonl", [{"id": 1, "text": "The fine is 100 pounds."}])
    own = {"model": "lead"} if job is predict else {"feature_set": "li-basic"}
    arguments = flags(input=corpus, output=out, **own, **overwrite)
    assert job.main(arguments) == 0
    first = json_in(out, "manifest")["run_id"]
    rewrite_keeping_size_and_time(corpus, "100", "900")
    assert job.main(arguments) == 0
    [row] = rows_in(out, "summaries/*") + rows_in(out, "features/*")
    assert (row.get("summary") or row["text"]) == "The fine is 900 pounds."
    assert json_in(out, "manifest")["run_id"] != first


def test_overwrite_runs_again_even_where_no_change_can_be_seen(corpus, out):
    run(input=corpus, output=out)
    [shard] = out.glob("summaries/*")
    shard.write_bytes(shard.read_bytes().replace(b'"ok"', b'"no"'))
    assert run(input=corpus, output=out, overwrite=True) == 0
    assert {row["status"] for row in rows_in(out)} == {"ok"}


def test_the_settings_hold_those_that_were_not_given_too(corpus, out):
    run(input=corpus, output=out)
    settings = json_in(out, "manifest")["settings"]
    assert settings == json_in(out, "report")["settings"]
    assert (settings["language"], settings["query"], settings["group_by"]) == ("en", None, None)


def test_an_excluded_file_is_no_part_of_a_run(corpus, out, capsys):
    draft = write_articles(corpus.with_name("draft.jsonl"), [99])
    assert run(input=corpus.parent, output=out, exclude="draft.*") == 0
    assert [each["path"] for each in json_in(out, "manifest")["inputs"]] == [str(corpus)]
    write_articles(draft, [98, 97])
    assert run(input=corpus.parent, output=out, exclude="draft.*") == 0
    assert "already holds" in capsys.readouterr().err
