"""The examples in the manual run as they are written, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import structsum
from docs import generate_api
from structsum import cli
from structsum.corpus.demo import write_demo_corpus
from tests.support.corpus_files import RECORDS, WRITERS
from tests.support.manual import ROOT, blocks
from tests.support.runs import article, write_articles, write_lines

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a store, a cluster, a corpus or many minutes, so only their flags are checked.
ELSEWHERE = re.compile(r"^make |s3://|DUC2001|--output papers$|^structsum demo")
BEAM_FLAGS = {"--job_endpoint", "--environment_type", "--environment_config"}


def commands(page):
    return "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """All the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shutil.copytree(ROOT / "docs", "docs")
    write_demo_corpus("structsum-demo/corpus")
    write_articles("train.jsonl", range(30))
    for path in ("test.jsonl", "articles/2026-12-24/test.jsonl"):
        write_articles(path, range(30, 40), desk="city", story="flood")
    others = ({"id": each.id, "summary": each.text[:200]} for each in structsum.read("test.jsonl"))
    write_lines("other.jsonl", others)
    for path in ("article.txt", "ours.txt", "theirs.txt"):
        Path(path).write_text(article(40)["text"])
    Path("corpus.csv").write_bytes(WRITERS[".csv"](RECORDS).decode().encode("windows-1252"))
    Path("nightly.toml").write_text(*blocks("docs/commands.md", "toml"))


@pytest.mark.parametrize(
    "page",
    ["docs/library.md", "docs/input.md", "docs/queries.md", "docs/languages.md", "docs/risk.md"],
)
def test_python_examples(page, folder, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.strip()


def test_the_readme_shows_what_its_example_prints(capsys):
    exec(*blocks("README.md", "python"), {})
    assert [capsys.readouterr().out] == blocks("README.md", "text")


@pytest.mark.parametrize(
    "pages",
    [
        "docs/library.md docs/queries.md",
        # These start Ray or many Beam pipelines, which `make test` has no time for.
        *(
            pytest.param(pages, marks=pytest.mark.integration)
            for pages in (
                "README.md",
                "docs/training.md",
                "docs/languages.md",
                "docs/commands.md docs/evaluation.md",
            )
        ),
    ],
)
def test_command_examples(pages, folder):
    lines = [line for page in pages.split() for line in commands(page)]
    script = "\n".join(line for line in lines if not ELSEWHERE.search(line))
    result = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "LEAD" in result.stdout


def test_every_example_uses_flags_that_its_command_has(capsys):
    lines = "\n".join(line for page in PAGES for line in commands(page))
    examples = re.findall(rf"structsum ({'|'.join(cli.COMMANDS)}) (.*)", lines)
    assert len(examples) > 20
    for name, arguments in examples:
        with pytest.raises(SystemExit):
            cli.main([name, "--help"])
        known = set(re.findall(r"--[\w-]+", capsys.readouterr().out)) | BEAM_FLAGS
        assert set(re.findall(r"--[\w-]+", arguments)) <= known, arguments


def test_the_api_reference_is_up_to_date():
    assert generate_api.PAGE.read_text(encoding="utf-8") == generate_api.page(), "run `make api`"


def test_the_api_reference_has_all_that_the_library_exports():
    assert set(structsum.__all__) - set(generate_api.LIBRARY) == {"__version__"}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]


def test_the_manual_stays_short():
    words = {page.name: len(page.read_text(encoding="utf-8").split()) for page in PAGES}
    assert sum(words.values()) <= 20_000, words
