"""The train command, on real Ray."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

import structsum
from jobs import train
from pipelines import featurize
from tests.support.runs import flags, has_ended, wait_for, write_articles, write_lines

METHOD = "structsum:c=2"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Enough documents for several row groups, so that each of two workers gets some."""
    folder = tmp_path_factory.mktemp("corpus")
    write_articles(folder / "train.jsonl", range(600))
    assert featurize.main(flags(input=folder / "train.jsonl", output=folder / "features")) == 0
    return folder


def run(**values):
    command = [sys.executable, "-m", "jobs.train", *flags(**values)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def model_id_in_process(corpus):
    return structsum.train(structsum.read(corpus / "train.jsonl"), METHOD).model_id


@pytest.mark.parametrize(
    ("workers", "flag", "name"),
    [
        (2, "features", "features"),
        pytest.param(1, "features", "features", marks=pytest.mark.integration),
        pytest.param(2, "input", "train.jsonl", marks=pytest.mark.integration),
    ],
)
def test_the_model_is_the_same_in_process_and_with_one_or_two_workers(
    corpus, model_id_in_process, tmp_path, workers, flag, name
):
    structsum.load("lead").save(tmp_path / "model")  # to be replaced
    result = run(**{flag: corpus / name}, output=tmp_path / "model", method=METHOD, workers=workers)
    assert result.returncode == 0, result.stderr
    assert structsum.load(tmp_path / "model").model_id == model_id_in_process
    assert "pass 2, round 1: " in result.stderr
    assert "LEAD" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.integration
def test_fine_tuning_on_two_workers_gives_the_model_of_the_library(tmp_path):
    old = structsum.read(write_articles(tmp_path / "old.jsonl", range(9)))
    first = structsum.train(old, "structsum:context=on")
    first.save(tmp_path / "old.model")
    paths = [write_articles(tmp_path / f"new/{n}.jsonl", range(n, n + 20)) for n in (100, 200)]
    assert featurize.main(flags(input=paths, output=tmp_path / "features")) == 0
    options = {"init": tmp_path / "old.model", "words": 30}
    result = run(features=tmp_path / "features", output=tmp_path / "model", workers=2, **options)
    assert result.returncode == 0, result.stderr
    expected = structsum.train(structsum.read(paths), **options)
    assert structsum.load(tmp_path / "model").model_id == expected.model_id
    assert f"the init model {first.model_id}" in result.stdout


def test_bad_rows_are_left_out_and_a_damaged_file_gives_status_3(tmp_path, capsys):
    good = write_articles(tmp_path / "in/train.jsonl", range(12))
    good.write_text(good.read_text() + "{broken\n")
    (tmp_path / "in/test.jsonl.gz").write_bytes(b"\x1f\x8b cut")
    assert train.main(flags(input=tmp_path / "in", output=tmp_path / "model", method="nb")) == 3
    log = capsys.readouterr().err
    assert "train.jsonl, row 13" in log
    assert f"damaged file {tmp_path}/in/test.jsonl.gz" in log
    assert "mixes train.jsonl with test.jsonl.gz" in log
    assert structsum.load(tmp_path / "model").method == "nb"


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"input": "missing.jsonl"}, 1, "no file found"),
        ({"text_field": "nope"}, 1, "nope"),
        ({}, 1, "none of the 1 documents has summaries"),
        ({"resume": True}, 2, "fits in one process"),
        ({"output": "."}, 2, "is a folder"),
        ({"output": "bare.jsonl"}, 2, "is a file but no model"),
    ],
)
def test_mistakes_get_one_line(tmp_path, monkeypatch, capsys, changes, status, message):
    monkeypatch.chdir(tmp_path)
    write_lines("bare.jsonl", [{"id": "1", "text": "No reference here."}])
    assert (
        train.main(flags(**{"input": "bare.jsonl", "output": "m", "method": "lr"} | changes))
        == status
    )
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_it_replaces_a_model_even_a_damaged_one(corpus, tmp_path):
    model = tmp_path / "model"
    structsum.load("lead").save(model)
    model.write_bytes(model.read_bytes()[:50])
    assert train.main(flags(features=corpus / "features", output=model, method="nb")) == 0
    assert structsum.load(model).method == "nb"


def test_input_flags_that_would_do_nothing_are_refused(corpus, tmp_path, capsys):
    arguments = flags(features=corpus / "features", output=tmp_path / "m", references="new.csv")
    assert train.main(arguments) == 2
    assert "give the input flags to featurize" in capsys.readouterr().err


def test_missing_features_are_an_error_that_gives_the_command(corpus, tmp_path, capsys):
    method = "indstr-svm:features=li-themes"
    assert (
        train.main(flags(features=corpus / "features", output=tmp_path / "m", method=method)) == 1
    )
    assert "--feature-set li-themes" in capsys.readouterr().err


def test_a_corpus_is_cut_for_the_workers_that_ray_gives(corpus, tmp_path, monkeypatch):
    @contextmanager
    def cluster_of_five(address, workers):
        yield 5

    def planned(files, options, workers, map_in_workers):
        raise structsum.StructsumError(f"planned for {workers}")

    monkeypatch.setattr(train, "ray_session", cluster_of_five)
    monkeypatch.setattr("pipelines.sources.plan_splits", planned)
    with pytest.raises(structsum.StructsumError, match="planned for 5"):
        train.train(train.TrainConfig(input=corpus / "train.jsonl", output=tmp_path / "model"))


@pytest.mark.integration
@pytest.mark.parametrize("moment", ["as Ray starts", "with workers"])
def test_sigterm_exits_143_and_leaves_no_process(corpus, tmp_path, moment):
    arguments = flags(features=corpus / "features", output=tmp_path / "model", workers=1)
    command = [sys.executable, "-m", "jobs.train", *arguments]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        if moment == "as Ray starts":
            wait_for(lambda: any(child.name() == "gcs_server" for child in process.children()))
        else:
            next(line for line in process.stderr if "Ray workers" in line)
        started = process.children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 143
    wait_for(lambda: all(map(has_ended, started)))


def test_validation_documents_that_are_trained_on_too_get_a_warning(tmp_path, capsys):
    training = write_articles(tmp_path / "a.jsonl", range(12))
    for first, is_warned in ((9, True), (12, False)):
        held_out = write_articles(tmp_path / "b.jsonl", range(first, first + 6))
        places = {"input": training, "validation": held_out, "output": tmp_path / "model"}
        assert train.main(flags(**places, method="nb")) == 0
        warning = "3 training documents are also in the validation data"
        assert (warning in capsys.readouterr().err) == is_warned


def test_input_flags_are_refused_when_only_features_are_read(corpus, tmp_path, capsys):
    folders = dict.fromkeys(["features", "validation"], corpus / "features")
    assert train.main(flags(**folders, output=tmp_path / "m", method="nb", where="a=b")) == 2
    assert "give the input flags to featurize" in capsys.readouterr().err


def test_the_feature_sets_that_are_lacking_are_named(corpus, tmp_path, capsys):
    method = "structsum:features=li-themes"
    assert (
        train.main(flags(features=corpus / "features", output=tmp_path / "m", method=method)) == 1
    )
    named = capsys.readouterr().err.partition("--feature-set ")[2].partition(" --")[0]
    assert sorted(named.split()) == ["li-themes", "rich"]
