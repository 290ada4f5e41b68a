"""The jobs as functions, called as a scheduler's task would call them."""

import doctest
import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from jobs import nightly, train
from pipelines import featurize, predict
from structsum import StructsumError
from structsum.corpus.options import ReadOptions
from structsum.storage.manifest import read_manifest
from tests.support.manual import blocks
from tests.support.runs import write_articles, write_lines

CONFIGS = {
    featurize: featurize.FeaturizeConfig,
    predict: predict.PredictConfig,
    train: train.TrainConfig,
}
FUNCTIONS = [featurize.featurize, predict.predict, train.train, nightly.nightly]

# It has no `__main__` guard, so a worker that imported it would run it again.
CALLER = """
import gc, logging, signal

def state():
    ours = [logging.getLogger(name) for name in ("", "structsum", "pipelines", "jobs")]
    loggers = [(each.level, each.propagate, [*each.handlers], [*each.filters]) for each in ours]
    return loggers, list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM))), gc.get_threshold()

print("started")
signal.signal(signal.SIGTERM, lambda *_: None)
before = state()
from jobs.train import TrainConfig, train
from pipelines.featurize import FeaturizeConfig, featurize

featurize(FeaturizeConfig(input="a.jsonl", output="features", beam_flags="--job_name=a"))
train(TrainConfig(features="features", output="model", method="structsum:c=2", workers=1))
assert state() == before, (state(), before)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("public", [*FUNCTIONS, *CONFIGS.values(), nightly.NightlyConfig])
def test_the_docstrings_example_runs(public):
    names = dict(vars(inspect.getmodule(public)))
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), names, "", None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted


def test_the_manuals_example_runs(capsys):
    write_articles("train.jsonl", range(30))
    write_articles("articles/2026-12-24/a.jsonl", range(30, 40))
    exec(*blocks("docs/jobs.md", "python"), {})
    assert capsys.readouterr().out.startswith("10 ")


@pytest.mark.parametrize("module", CONFIGS)
def test_every_flag_is_a_field_and_every_field_is_described(module, capsys):
    with pytest.raises(SystemExit):
        module.main(["--help"])
    flags = re.findall(r"^  --([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    names = {field.name for field in fields(CONFIGS[module])}
    assert {flag.replace("-", "_") for flag in flags} == names - {"beam_flags"}
    own = names - {field.name for field in fields(ReadOptions)}
    assert [name for name in own if f" {name}: " not in CONFIGS[module].__doc__] == []


def test_a_callers_script_runs_once_and_keeps_its_logging_and_handlers():
    write_articles("a.jsonl", range(30))
    Path("caller.py").write_text(CALLER)
    result = subprocess.run([sys.executable, "caller.py"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "started\n"), result.stderr
    assert "apitools" not in result.stderr


def test_the_function_and_the_command_make_the_same_run(capsys):
    corpus = write_articles("a.jsonl", range(5))
    config = predict.PredictConfig(input=corpus, output=Path("out"), model="lead", words=30)
    manifest = predict.predict(config)
    assert capsys.readouterr().out == ""
    assert manifest == read_manifest("out")
    assert predict.main(["--input=a.jsonl", "--output=out", "--model=lead", "--words=30"]) == 0
    assert "already holds" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"workers": 0}, "workers cannot be 0"),
        ({"explain": "no"}, "explain cannot be 'no'"),
        ({"output_format": "csv"}, "output_format"),
        ({"input": [3]}, "input"),
        ({"input": None}, "one of input and features"),
        ({"features": "f"}, "one of input and features"),
        ({"sentences": 3, "words": 9}, "one budget"),
        ({"encoding": "klingon"}, "unknown --encoding"),
    ],
)
def test_a_wrong_configuration_is_refused_when_it_is_made(values, message):
    with pytest.raises(StructsumError, match=message):
        predict.PredictConfig(**{"input": "a", "output": "b", "model": "lead"} | values)


def test_a_night_raises_for_a_failed_date_once_the_others_are_done():
    write_lines("2026-03-01.jsonl", ["{broken"])
    write_articles("2026-03-02.jsonl", [0])
    config = nightly.NightlyConfig(
        input="{date}.jsonl", output="out/{date}", model="lead", date="2026-03-02", lookback_days=1
    )
    with pytest.raises(StructsumError, match="2026-03-01: no document could be used"):
        nightly.nightly(config)
    assert read_manifest("out/2026-03-02").counts.written == 1
