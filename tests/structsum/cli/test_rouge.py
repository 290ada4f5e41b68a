import json

import pytest

from structsum.cli.rouge import main
from tests.support.corpus_files import piped


@pytest.fixture
def run(tmp_path, capsys):
    """Score plain lines (a string) or records (a list), and return status, output and log."""

    def write(name, content):
        is_plain = isinstance(content, str)
        path = tmp_path / (f"{name}.txt" if is_plain else f"{name}.jsonl")
        path.write_text(content if is_plain else "\n".join(map(json.dumps, content)))
        return str(path)

    def run(candidates, references, *flags):
        ours = candidates if candidates == "-" else write("ours", candidates)
        status = main(["--candidates", ours, "--references", write("theirs", references), *flags])
        return status, *capsys.readouterr()

    return run


def records(**summaries):
    return [{"id": id, "summary": summary} for id, summary in summaries.items()]


def fmeasure(output, measure="rouge1"):
    return json.loads(output)["scores"][measure]["fmeasure"]["mean"]


def test_lines_pair_by_position_and_a_blank_candidate_scores_zero(run):
    status, output, _ = run("rain fell\n\nsnow came\n", "rain fell\nwind rose\nsnow left\n")
    assert status == 0
    assert output.splitlines()[1].split()[:2] == ["ROUGE-1", "50.00"]
    assert "summaries: 3" in output
    assert "stem:porter" in output


def test_records_pair_by_id_and_a_repeated_reference_is_an_alternative(run):
    references = [*records(a="wind rose", b=["hail", "snow came"]), *records(a="rain fell")]
    _, output, _ = run(records(b="snow came", a="rain fell"), references, "--json")
    assert fmeasure(output) == 1
    assert json.loads(output)["documents"] == 2


def test_standard_input_pairs_with_the_rows_of_a_corpus(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", piped(b"rain fell\n"))
    _, output, _ = run("-", [{"id": 7, "text": "...", "highlights": "rain fell"}], "--json")
    assert fmeasure(output) == 1


def test_stemming_can_be_turned_off(run):
    assert fmeasure(run("rivers", "river", "--json")[1]) == 1
    assert fmeasure(run("rivers", "river", "--json", "--no-stem")[1]) == 0


def test_sentences_on_one_line_get_a_warning_until_they_are_split(run):
    texts = "Rain fell. Crews came.", "Crews came. Rain fell."
    _, output, log = run(*texts, "--json")
    assert fmeasure(output, "rougeLsum") == 0.5
    assert "--split-summaries" in log
    _, output, log = run(*texts, "--json", "--split-summaries")
    assert (fmeasure(output, "rougeLsum"), log) == (1, "")


def test_a_blank_reference_is_left_out_with_a_warning(run):
    _, output, log = run("rain\nsnow\n", "rain\n \n", "--json")
    assert fmeasure(output) == 1
    assert "left out 1" in log


@pytest.mark.parametrize(
    ("candidates", "references", "complaint"),
    [
        ("one\ntwo\n", "one\n", "2 lines for the 1 rows"),
        (records(a="x", b="y"), records(a="x"), "such as 'b'"),
        (records(a="x"), records(a="x", c="y"), "such as 'c'"),
        (records(a="x") * 2, records(a="x"), "'a' is repeated"),
        (records(a="x"), "x\n", "is plain lines"),
        ([{"id": 1, "output": "x"}], records(a="x"), "row 1: give each record"),
        (records(a=5), records(a="x"), "row 1"),
        ("", "", "holds no reference"),
    ],
)
def test_a_mismatch_is_an_error_of_one_line(run, candidates, references, complaint):
    status, output, log = run(candidates, references)
    assert (status, output) == (1, "")
    assert complaint in log
    assert log.count("\n") == 1
