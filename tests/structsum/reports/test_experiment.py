import json

import pytest
from markdown_it import MarkdownIt
from resiliparse.parse.html import HTMLTree

from structsum.core.errors import StructsumError
from structsum.experiment.comparisons import System
from structsum.reports.experiment_folder import claim_folder, write_experiment
from tests.support.experiments import documents, experiment

HOSTILE = "<script>x</script> | *a* [b](c)"


@pytest.fixture(scope="module")
def papers():
    """The papers' whole line-up, with one fit turned into a collapse."""
    test = documents(range(8, 12), title=HOSTILE)
    tools = {HOSTILE: [document.summaries[0] for document in test]}
    plan, outcomes = experiment(
        documents=documents(range(8)), test=test, tools=tools, report_by="title"
    )
    return plan, outcomes | {System("indstr-svm:c=100"): [None]}


def tables_in(html):
    tables = HTMLTree.parse(html).body.query_selector_all("table")
    return [
        [
            [cell.text for cell in row.query_selector_all("th, td")]
            for row in table.query_selector_all("tr")
        ]
        for table in tables
    ]


def test_the_page_and_the_markdown_show_every_table_of_the_json(papers, tmp_path):
    write_experiment(str(tmp_path), *papers)
    report = json.loads((tmp_path / "report.json").read_text())
    names = {table["name"] for table in report["tables"]}
    assert {f"li-table-{n}" for n in range(1, 6)} | {"wu-table-2", "wu-table-3"} < names
    markdown = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    for html in (markdown, (tmp_path / "report.html").read_text()):
        assert "only approximates the papers" in html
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
    write_experiment(str(tmp_path), *papers)
    second = experiment(documents=documents(range(2)), test=documents([2]), methods=["lead", "lsa"])
    with claim_folder(str(tmp_path)):
        write_experiment(str(tmp_path), *second)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"report.html", "report.md", "report.json", "folds.jsonl", "scores.jsonl"}
    assert len(tables_in((tmp_path / "report.html").read_text())) == 1


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "report.md").write_text("mine")
    with (
        pytest.raises(StructsumError, match="not an experiment's folder"),
        claim_folder(str(tmp_path)),
    ):
        pass
