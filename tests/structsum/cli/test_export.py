"""`structsum export`, with the sheets read back by openpyxl and the csv module."""

import csv

import openpyxl
import pytest

from pipelines.predict import PredictConfig, predict
from structsum.cli import main
from structsum.reports import sheets
from tests.support.runs import article, forked_workers, rows_in, write_lines  # noqa: F401

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", '=HYPERLINK("x")']
ODD_TEXTS = [*FORMULAS, "007", "1e5", "-5", "{=A1}", "https://example.com", "<r><t>x</t></r>"]
HEADER = ["id", "summary", "status", "source"]
RISK = ("risk", "flaws")


def run(folder, rows, **options):
    corpus, out = write_lines(folder / "a.jsonl", rows), folder / "out"
    predict(PredictConfig(input=corpus, output=out, model="lead", **options))
    return out


def export(out, name):
    path = out.parent / name
    assert main(["export", str(out), str(path)]) == 0
    if name.endswith(".xlsx"):
        return openpyxl.load_workbook(path).active
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    rows = [{"id": text, "text": "Él llegó. 雨です。", "=note": text} for text in ODD_TEXTS]
    return run(tmp_path_factory.mktemp("odd"), rows, keep_fields=["=note"])


def test_a_workbook_holds_each_text_as_it_is_and_as_text(odd):
    sheet = export(odd, "a.xlsx")
    assert [row[: -len(RISK)] for row in sheet.values] == [
        (*HEADER, "=note"),
        *((t, "Él llegó.\n雨です。", "ok", f"a.jsonl:{n}", t) for n, t in enumerate(ODD_TEXTS, 1)),
    ]
    cells = [cell for row in sheet for cell in row[: -len(RISK)]]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert sheet.freeze_panes == "A2"
    assert sheet["B2"].alignment.wrap_text


def test_no_cell_of_a_csv_file_is_a_formula_and_each_change_is_told(odd, capsys):
    header, *rows = export(odd, "a.CSV")
    assert header == [*HEADER, "'=note", *RISK]
    assert [row[0] for row in rows] == [f"'{t}" if t in FORMULAS else t for t in ODD_TEXTS]
    assert rows[0][1] == "Él llegó.\n雨です。"
    log = capsys.readouterr().err
    assert f"{2 * len(FORMULAS)} of the cells would start a formula" in log
    assert "Excel would open 007 as a number" in log


@pytest.mark.parametrize("output_format", ["jsonl", "parquet"])
def test_scores_are_numbers_and_rejects_are_told_of(tmp_path, output_format, capsys):
    rows = [article(1), article(2, summaries=None), "not JSON"]
    out = run(tmp_path, rows, output_format=output_format)
    header, scored, unscored = export(out, "a.xlsx").values
    assert header == (*HEADER, "rouge1", "rouge2", "rougeL", "rougeLsum", *RISK)
    rouge = rows_in(out)[0]["rouge"]
    assert scored[4:8] == pytest.approx([rouge[measure]["fmeasure"] for measure in header[4:8]])
    assert unscored[4:8] == (None,) * 4
    assert "lacks the run's 1 rejected" in capsys.readouterr().err


def test_kept_values_keep_their_type_unless_excel_would_round_them(tmp_path):
    kept = {"a": -3, "b": True, "c": None, "d": ["é"], "e": 12345678901234567}
    out = run(tmp_path, [article(1, summaries=None, **kept)], keep_fields=list(kept))
    assert list(export(out, "a.xlsx").values)[1][4:9] == (-3, True, None, '["é"]', str(kept["e"]))


def test_a_cell_past_the_limit_is_refused_in_xlsx_and_whole_in_csv(tmp_path, capsys):
    notes = {"fits": "x" * 32_767, "long": "😀" * 16_384}
    out = run(tmp_path, [article(id, note=n) for id, n in notes.items()], keep_fields=["note"])
    assert main(["export", str(out), str(tmp_path / "a.xlsx")]) == 1
    assert not (tmp_path / "a.xlsx").exists()
    assert [row[4] for row in export(out, "a.csv")[1:]] == list(notes.values())
    assert capsys.readouterr().err.count("the note of 'long' has 32,768 characters") == 2


def test_so_are_too_many_rows(odd, monkeypatch, capsys):
    monkeypatch.setattr(sheets, "MOST_ROWS", len(ODD_TEXTS))
    assert main(["export", str(odd), str(odd.parent / "many.xlsx")]) == 1
    assert len(export(odd, "many.csv")) == len(ODD_TEXTS) + 1
    assert capsys.readouterr().err.count("Excel holds 12 under a header") == 2


def test_a_wrong_file_or_a_damaged_folder_writes_nothing(tmp_path, capsys):
    corpus, out = tmp_path / "a.csv", tmp_path / "out"
    corpus.write_text("text\nIt rained.\n")
    predict(PredictConfig(input=corpus, output=out, model="lead"))
    assert main(["export", str(out), str(tmp_path / "a.xls")]) == 2
    assert main(["export", str(out), str(corpus)]) == 2
    [shard] = out.glob("summaries/*")
    shard.write_bytes(b"x" * shard.stat().st_size)
    assert main(["export", str(out), str(tmp_path / "b.csv")]) == 1
    assert "if it is damaged" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "out"]


def test_kept_values_have_their_types_whichever_format_the_run_wrote(tmp_path):
    values = [7, "7", 2.5, "2.5", True, "true", None, "null", -3, [1, "a"], {"a": 1}, "007", 10**17]
    rows = [{"id": n, "text": "It rained.", "value": value} for n, value in enumerate(values)]
    sheets = []
    for name in ("jsonl", "parquet"):
        out = run(tmp_path / name, rows, keep_fields="value", output_format=name)
        sheets.append([(type(row[4]), row[4]) for row in export(out, "a.xlsx").values])
    assert sheets[0] == sheets[1]
    assert sheets[1][1:10] == [(type(value), value) for value in values[:9]]
