import io
import json
import subprocess
import sys

import pytest

import structsum
from pipelines import predict
from structsum.cli import main
from tests.support.corpus_files import piped, save
from tests.support.runs import flags, write_articles

TEXT = (
    "The river Arle burst its banks on Monday and flooded four hundred homes in Denby. "
    "Rescue crews moved residents to a school on the hill. Engineers expect the river to fall."
)
HEAVY = {"apache_beam", "cvxpy", "matplotlib", "nltk", "pyarrow", "ray", "sklearn"}


@pytest.fixture
def article(tmp_path):
    (tmp_path / "article.txt").write_text(TEXT)
    return str(tmp_path / "article.txt")


def test_standard_input_is_summarized_without_the_heavy_libraries():
    program = "import sys, structsum.cli as c; c.main(['summarize']); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", program], input=TEXT, capture_output=True, text=True
    )
    summary, _, modules = result.stdout.strip().rpartition("\n")
    assert summary == structsum.summarize(TEXT).text
    assert not HEAVY & set(modules.split())


def test_a_missing_file_fails_but_the_others_are_summarized(article, capsys):
    assert main(["summarize", "missing.txt", article, "--json", "--explain"]) == 1
    output = capsys.readouterr()
    assert "missing.txt" in output.err
    record = json.loads(output.out)
    assert record["summary"] == structsum.summarize(TEXT).text
    assert len(record["explanation"]) == 3


def test_the_budget_auto_needs_a_model_that_expects_a_reference(article, capsys):
    assert main(["summarize", article, "--sentences", "auto"]) == 0
    assert capsys.readouterr().out == structsum.summarize(TEXT, sentences="auto").text + "\n"
    assert main(["summarize", article, "--sentences", "auto", "--model", "lead"]) == 2
    assert "no expected reference" in capsys.readouterr().err


def test_a_corpus_is_not_taken_for_one_text(tmp_path, capsys):
    corpus = str(write_articles(tmp_path / "articles.jsonl", range(2)))
    assert main(["summarize", corpus]) == 1
    assert "structsum predict" in capsys.readouterr().err
    assert main(["summarize", corpus, "--input-format", "txt"]) == 0


def test_explain_names_contributions_and_expected_words(article, capsys):
    assert main(["summarize", article, "--explain"]) == 0
    output = capsys.readouterr().out
    assert "expected_words" in output
    assert "expected: " in output


def test_markup_is_dropped_and_escapes_do_not_reach_the_terminal(tmp_path, capsys):
    (tmp_path / "page.md").write_text("The *pump* is \x1b[31mred.\n\n```\nrm -rf\n```\n")
    assert main(["summarize", str(tmp_path / "page.md")]) == 0
    assert capsys.readouterr().out == "The pump is \\x1b[31mred.\n"


@pytest.mark.parametrize("suffix", [".pdf", ".docx"])
def test_a_pdf_or_word_file_is_summarized_by_name_or_from_a_pipe(
    tmp_path, monkeypatch, capsys, suffix
):
    path = save(tmp_path / f"a{suffix}", [{"text": TEXT}])
    monkeypatch.setattr(sys, "stdin", piped(path.read_bytes()))
    for arguments in ([str(path)], ["--input-format", suffix[1:]]):
        assert main(["summarize", *arguments]) == 0
        assert capsys.readouterr().out == structsum.summarize(TEXT).text + "\n"


def test_a_page_is_its_article_unless_the_whole_is_asked_for(tmp_path, capsys):
    page = save(tmp_path / "a.html", f"<p class=comment>First!</p><p>{TEXT}</p>".encode())
    for more, is_whole in (([], False), (["--whole-page"], True)):
        assert main(["summarize", str(page), "--model", "lead", *more]) == 0
        assert ("First!" in capsys.readouterr().out) == is_whole


def test_what_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    (tmp_path / "note.txt").write_text("The café shut.")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["summarize", str(tmp_path / "note.txt")]) == 0
    assert sys.stdout.buffer.getvalue() == b"The caf\\xe9 shut.\n"


def test_inspect_describes_a_model_and_a_folder(tmp_path, capsys):
    assert main(["inspect", "general"]) == 0
    described = capsys.readouterr().out
    assert all(part in described for part in ("held-out", "pass 1", "expected reference"))
    corpus = write_articles(tmp_path / "a.jsonl", range(3))
    predict.main(flags(input=corpus, model="lead", output=tmp_path / "out"))
    assert main(["inspect", str(tmp_path / "out")]) == 0
    assert "3 read = 3 written + 0 rejected" in capsys.readouterr().out
