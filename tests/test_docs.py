"""The examples in the manual run as they are written, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.runs import article, write_articles

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    write_articles("train.jsonl", range(30))
    write_articles("test.jsonl", range(30, 40))
    Path("article.txt").write_text(article(40)["text"])
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_python_examples(page, folder, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", ["docs/library.md", "docs/training.md"])
def test_command_examples(page, folder):
    script = "\n".join(blocks(page, "sh"))
    result = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "LEAD" in result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
