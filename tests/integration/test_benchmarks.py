"""Every benchmark runs on a tiny corpus and prints its tables. test_faults.py has the campaign.

The commands have their own tests, so here most are called in this process, without Ray, and
training is cut short. The figures therefore mean nothing.
"""

import io
import json
import logging
import math
import re
import sys
import venv
from contextlib import nullcontext, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

import psutil
import pytest

import structsum
from benchmarks import archives, bundle, commands, documents, needs, papers, scale, training_run
from benchmarks.quality import __main__ as quality
from benchmarks.speed import __main__ as speed
from benchmarks.speed import compiling
from benchmarks.speed.timing import best_of
from jobs import train
from structsum.corpus.demo import write_demo_corpus
from structsum.learning import structural
from structsum.learning.solver import solve
from structsum.selection.needs.bundled import LEARNED_WEIGHTS
from structsum.text.gazetteer import FILE as GAZETTEER
from tests.support.corpora import SIZES, write_corpora
from tests.support.runs import forked_workers  # noqa: F401

pytestmark = pytest.mark.integration

SHRUNK = {
    "structsum.learning.cross_validation.FOLDS": 2,
    "structsum.learning.validation.C_FACTORS": (1.0,),
    "benchmarks.quality.readability.FOLDS": 2,
    "benchmarks.quality.readability.RISKS": (0, 1.001),  # an empty range has no mean
    "benchmarks.quality.tastes.DRAWS": 1,
    "benchmarks.quality.training.DRAWS": 1,
    "benchmarks.speed.training.CONTEXT_DOCUMENTS": 20,
}
ROUNDS = 3
ON_RAY = 120  # documents: enough to hold some out, as the real sizes do

in_a_new_process = commands.python


def python(*arguments):
    option, module, *flags = map(str, arguments)
    if option != "-m" or not module.startswith(("pipelines.", "jobs.")) or "--ray-address" in flags:
        return in_a_new_process(*arguments)
    with redirect_stdout(io.StringIO()):
        assert import_module(module).main(flags) == 0
    return psutil.Process().memory_info().rss


def solve_until_something_is_learned(*arguments):
    for number, last in enumerate(solve(*arguments), 1):
        yield last
        if number >= ROUNDS and last.improved:
            return


def without_ray(sources, config, counts):
    return nullcontext(train._in_this_process(sources, counts))


def trials_in_this_process(prepared, methods, workers):
    return {each: [prepared.trial(each, fold) for fold in prepared.folds] for each in methods}


def short_demo_corpus(folder, aspect):
    paths = write_demo_corpus(folder, aspect)
    for part, path in paths.items():
        Path(path).write_text("".join(Path(path).read_text().splitlines(True)[: SIZES[part]]))
    return paths


@pytest.fixture(scope="module", autouse=True)
def shrunk():
    stand_ins = {
        "python": python,
        "best_of": lambda repeats, rivals: best_of(1, rivals),
        "write_demo_corpus": short_demo_corpus,
    }
    modules = [each for name, each in sys.modules.items() if name.startswith("benchmarks.")]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in SHRUNK.items():
            patch.setattr(name, value)
        for module in modules:
            for name in stand_ins.keys() & vars(module):
                patch.setattr(module, name, stand_ins[name])
        patch.setattr(structural, "solve", solve_until_something_is_learned)
        patch.setattr(train, "_on_ray", without_ray)
        yield


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """The folder that takes what a benchmark would write into the package."""
    shipped = [LEARNED_WEIGHTS, GAZETTEER, *bundle.BUNDLED_FOLDER.glob("*.model")]
    before = [path.stat().st_mtime_ns for path in shipped]
    monkeypatch.setattr(bundle, "BUNDLED_FOLDER", tmp_path)
    monkeypatch.setattr(needs.bundled, "LEARNED_WEIGHTS", tmp_path / "weights.json")
    monkeypatch.setattr("benchmarks.gazetteer.FILE", tmp_path / "gazetteer.txt")
    yield tmp_path
    assert [path.stat().st_mtime_ns for path in shipped] == before


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("corpora"))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def train_once():
    """The first call runs the real command on Ray and parses its log. The rest repeat its cost."""
    costs = []

    def train(features, workers):
        if not costs:
            costs.append(training_run.train(features, workers))
        return costs[0]

    return train


@pytest.fixture
def run(monkeypatch, capsys):
    """Call a `main` that parses the command line, and check its tables."""

    def run(main, *arguments):
        monkeypatch.setattr(sys, "argv", ["benchmark", *map(str, arguments)])
        try:
            main()
        finally:
            logging.disable(logging.NOTSET)
        assert_tables(capsys.readouterr().out)

    return run


def assert_tables(printed):
    print(printed)
    tables = re.findall(r"(?:^\|.*\n)+", printed, re.MULTILINE)
    assert tables
    assert not re.search(r"\b(nan|inf)x?\b", printed)
    for table in tables:
        head, _, *rows = table.splitlines()
        assert rows
        for row in rows:
            assert row.count("|") == head.count("|")
            assert re.search(r"\d", row.split("|", 2)[2])


def names(sections):
    return [section.__name__ for section in sections]


@pytest.mark.parametrize("section", names(quality.SECTIONS))
def test_quality(run, corpora, work, section):
    run(quality.main, corpora, section, "--work", work)


def test_scale(corpora, train_once, monkeypatch, capsys):
    monkeypatch.setattr(scale, "train", train_once)
    scale.main(corpora, ON_RAY)
    assert_tables(capsys.readouterr().out)


@pytest.mark.parametrize("section", [x for x in names(speed.SECTIONS) if x != "compiling"])
def test_speed(run, corpora, train_once, monkeypatch, work, section):
    if section == "training":
        cost = train_once(training_run.featurized(corpora, ON_RAY, work), 2)
        monkeypatch.setattr("benchmarks.speed.training.train", lambda features, workers: cost)
    run(speed.main, corpora, section)


@pytest.mark.parametrize("name", papers.EXPERIMENTS)
def test_papers(corpora, tmp_path, monkeypatch, name):
    sample = papers.sample
    monkeypatch.setattr(papers, "sample", lambda corpus, _, output: sample(corpus, 12, output))
    monkeypatch.setattr("jobs.experiment.ray_session", lambda _, workers: nullcontext(workers))
    monkeypatch.setattr("jobs.experiment_workers.run_trials", trials_in_this_process)
    monkeypatch.setattr(structural, "solve", partial(solve, most_rounds=ROUNDS))
    papers.main(corpora, tmp_path, name)
    tables = json.loads((tmp_path / name / "report.json").read_text())["tables"]
    assert tables
    for table in tables:  # a method may collapse, and then has no score
        scores = [cell["score"] for row in table["rows"] for cell in row["cells"] if cell["score"]]
        assert scores
        assert all(math.isfinite(score["mean"]) for score in scores)


@pytest.mark.parametrize("section", documents.SECTIONS)
def test_documents(run, corpora, section):
    run(documents.main, corpora, section, "--show")


def test_splitter(run, corpora):
    from benchmarks import splitter  # only now: it needs the extra `bench`

    run(splitter.main, corpora, "--show", 5)


def test_archives(capsys):
    archives.main("5", "1")
    assert_tables(capsys.readouterr().out)


@pytest.mark.parametrize("name", bundle.MIXES)
def test_bundle(corpora, package, capsys, name):
    bundle.main(corpora, name)
    assert structsum.load(package / f"{name}.model").model_id in capsys.readouterr().out


def test_needs(corpora, package):
    needs.main(corpora)
    weights = json.loads((package / "weights.json").read_text())
    assert weights.keys() == json.loads(LEARNED_WEIGHTS.read_text()).keys()
    assert 0 < sum(map(abs, weights.values())) < math.inf


def test_gazetteer(package):
    import_module("benchmarks.gazetteer").main()
    assert (package / "gazetteer.txt").read_bytes() == GAZETTEER.read_bytes()


def test_compiling(run, corpora, monkeypatch):
    """`make test-install` builds a real wheel. This install is empty, and compiles nothing."""

    def install(scratch):
        venv.create(scratch / "environment", symlinks=True)
        (scratch / "environment" / compiling.INSTALLED_CACHE.name).mkdir()
        return scratch / "environment"

    monkeypatch.setattr(compiling, "install", install)
    monkeypatch.setattr(compiling, "PROGRAM", "import sys; assert sys.stdin.read()")
    run(speed.main, corpora, "compiling")
