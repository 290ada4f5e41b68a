import pytest

from pipelines.featurize import FeaturizeConfig, featurize
from pipelines.predict import PredictConfig, predict
from structsum import StructsumError
from tests.support.runs import json_in, rows_in, write_lines

TEXT = "The river flooded the town. Trains were cancelled. Farmers moved their cattle."
QUERIES = {"a": "train", "b": "zebras", "c": None}


@pytest.fixture
def corpus(tmp_path):
    rows = ({"id": name, "text": TEXT, "query": q, "desk": "x"} for name, q in QUERIES.items())
    write_lines(tmp_path / "in.jsonl", rows)
    return tmp_path / "in.jsonl"


def answers(output, **values):
    predict(PredictConfig(model="lead", sentences=1, workers=1, output=output, **values))
    rows = rows_in(output)
    return {row["id"]: (row["summary"].split()[0], row.get("query_matched")) for row in rows}


def test_each_documents_query_is_answered_from_input_and_from_features(corpus, tmp_path):
    expected = {"a": ("Trains", True), "b": ("The", False), "c": ("The", None)}
    assert answers(tmp_path / "one", input=corpus, query_field="query") == expected
    report = json_in(tmp_path / "one", "report")
    assert report["queries"] == {"asked": 2, "unmatched": 1}
    assert any("matches nothing for 1 of the 2" in each for each in report["warnings"])

    stored = tmp_path / "features"
    featurize(FeaturizeConfig(input=corpus, query_field="query", output=stored, workers=1))
    assert answers(tmp_path / "two", features=stored, output_format="parquet") == expected
    instead = answers(tmp_path / "three", features=stored, query="cattle")
    assert instead == dict.fromkeys(QUERIES, ("Farmers", True))


def test_a_query_makes_another_run_and_reaches_digests(corpus, tmp_path):
    assert answers(tmp_path / "out", input=corpus) == dict.fromkeys(QUERIES, ("The", None))
    with pytest.raises(StructsumError, match="overwrite"):
        answers(tmp_path / "out", input=corpus, query="cattle")
    digests = answers(tmp_path / "digests", input=corpus, query="cattle", group_by="desk")
    assert digests == {"x": ("Farmers", True)}


@pytest.mark.parametrize("values", [{"query": " "}, {"query": "a", "query_field": "b"}], ids=str)
def test_a_blank_query_or_two_are_refused(values):
    with pytest.raises(StructsumError, match="--query"):
        PredictConfig(input="in.jsonl", model="lead", output="out", **values)
