import json

import pytest
from markdown_it import MarkdownIt

from structsum.api import load
from structsum.experiment.comparisons import System
from structsum.experiment.folder import claim_folder, write_experiment
from structsum.experiment.results import build_report, record_files
from structsum.reports.experiment import report_files
from tests.support.experiments import documents, experiment
from tests.support.reports import tables_in, texts_in

HOSTILE = "<script>x</script> | *a* [b](c)"


@pytest.fixture(scope="module")
def papers():
    """The papers' whole set of tables, with one fit turned into a collapse."""
    test = documents(range(8, 12), title=HOSTILE)
    tools = {HOSTILE: [document.summaries[0] for document in test]}
    plan, results = experiment(
        documents=documents(range(8)), test=test, tools=tools, report_by="title"
    )
    return plan, results | {System("indstr-svm:c=100"): [None]}


def write(folder, plan, results):
    report = build_report(plan, results)
    write_experiment(str(folder), report, report_files(report), record_files(plan, results))


def test_the_page_and_the_markdown_show_every_table_of_the_json(papers, tmp_path):
    write(tmp_path, *papers)
    report = json.loads((tmp_path / "report.json").read_text())
    names = {table["name"] for table in report["tables"]}
    assert {f"li-table-{n}" for n in range(1, 6)} | {"wu-table-2", "wu-table-3"} < names
    markdown = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    for html in (markdown, (tmp_path / "report.html").read_text()):
        assert "only approximates the papers" in html
        assert f"Finished {report['finished_at'][:10]}" in html
        assert "<script" not in html
        assert html.count("<img") == 2
        shown = tables_in(html)
        assert shown[0][-1][0] == HOSTILE
        assert shown[0][0][-1].endswith(HOSTILE)
        for table, (_, *lines) in zip(report["tables"], shown, strict=True):
            for row, line in zip(table["rows"], lines, strict=True):
                first = row["cells"][0]
                assert (
                    f"{100 * first['score']['mean']:.2f}" if first["score"] else "collapsed"
                ) in line[1]
    for number in (1, 2):
        assert (tmp_path / f"li-figure-{number}.png").read_bytes().startswith(b"\x89PNG")


def test_a_second_experiment_replaces_the_first_whole(papers, tmp_path):
    write(tmp_path, *papers)
    second = experiment(documents=documents(range(2)), test=documents([2]), methods=["lead", "lsa"])
    with claim_folder(str(tmp_path)):
        write(tmp_path, *second)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"report.html", "report.md", "report.json", "folds.jsonl", "scores.jsonl"}
    assert len(tables_in((tmp_path / "report.html").read_text())) == 1


def test_the_page_names_each_method_in_full_and_its_model(papers):
    report = build_report(*papers)
    listed = texts_in(report_files(report)["report.html"].decode(), "#methods p")
    assert " ".join(listed[1].split()) == f"LEAD: lead Model {load('lead').model_id}"
    assert any(text.startswith("CRF: crf:") and "features=wu-all" in text for text in listed)
