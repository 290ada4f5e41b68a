import json

import pytest

from jobs.experiment import main
from structsum.api import load
from structsum.experiment.results import summary_records
from tests.support.experiments import cell, documents, experiment
from tests.support.runs import article, flags, json_in, rows_in, write_articles, write_lines


def test_cross_validation_on_ray_gives_what_one_process_does(tmp_path, capsys):
    rows = [article(number, desk=number % 4) for number in range(16)]
    corpus = write_lines(tmp_path / "corpus.jsonl", [*rows, "not JSON"])
    lead = [{"id": row["id"], "summary": load("lead").summarize(row["text"]).text} for row in rows]
    other = write_lines(tmp_path / "other.jsonl", reversed(lead))
    output, methods = tmp_path / "out", ["lead", "svm-map"]
    design = flags(folds=2, report_by="desk", system=f"other={other}", methods=methods)

    assert main([*flags(input=corpus, output=output, workers=2), *design]) == 0

    assert capsys.readouterr().out == f"{output}/report.html\n"
    report = json_in(output, "report")
    assert "1 of the rows were left out" in report["warnings"][0]
    assert cell(report["tables"][0], "other", "rouge1_fmeasure", group="3")["gain"]["mean"] == 0
    assert [len(fold["test"]) for fold in rows_in(output, "folds.jsonl")] == [8, 8]
    plan, outcomes = experiment(documents=documents(range(16)), folds=2, methods=methods)
    here = json.loads(json.dumps(list(summary_records(plan.prepared, outcomes))))
    on_ray = [row | {"source": ""} for row in rows_in(output, "scores.jsonl")]
    assert on_ray[: len(here)] == here


def test_an_error_in_a_worker_is_one_line(tmp_path, capsys):
    wordless = write_lines(tmp_path / "train.jsonl", [{"id": 1, "text": "", "summary": "Rain."}])
    test = write_articles(tmp_path / "test.jsonl", range(2))
    assert (
        main(flags(input=wordless, test=test, output=tmp_path / "out", methods="nb", workers=1))
        == 1
    )
    assert capsys.readouterr().err.splitlines()[-1].startswith("error: nb cannot be trained: ")


@pytest.mark.parametrize(
    ("wishes", "status", "complaint"),
    [
        ({"methods": "bert"}, 2, "choose from structsum"),
        ({"folds": 1}, 2, "2 or more"),
        ({"folds": 10, "test": "x"}, 2, "not allowed with"),
        ({"group_field": "desk", "test": "x"}, 2, "is for cross-validation"),
        ({"system": "other.txt"}, 2, "is not NAME=PATH"),
        ({"system": ["a=x", "a=y"]}, 2, "one name"),
        ({"group_field": "desk"}, 1, "no record has a field 'desk'"),
        ({}, 1, "4 labelled documents are too few for 10 folds"),
    ],
)
def test_a_wrong_call_fails_before_any_work(tmp_path, capsys, wishes, status, complaint):
    corpus = write_articles(tmp_path / "corpus.jsonl", range(4))
    assert main(flags(input=corpus, output=tmp_path / "out", **wishes)) == status
    assert complaint in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.glob("out/*"))
