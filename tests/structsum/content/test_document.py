"""What Python users hand the library: arrays, columns and whole tables."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import structsum
from structsum import Document, StructsumError

LINES = ["It rained.", "The river rose."]
COLUMNS = {
    "list": list,
    "numpy": lambda values: np.array(values, object),
    "pandas": lambda values: pd.Series(values, index=range(7, 7 + len(values))),
    "pandas with NA": lambda values: pd.Series(values, dtype="string"),
    "arrow": pa.array,
}


def summarize_many(documents):
    return [each.text for each in structsum.load("lead").summarize_many(documents)]


@pytest.mark.parametrize("array", [np.array, pd.Series, pa.array])
def test_arrays_are_lists(array):
    given = Document(sentences=array(LINES), summaries=array(LINES), extract=array([1]))
    assert given == Document(sentences=LINES, summaries=LINES, extract=[1])
    assert type(given.sentences[0]) is str


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_a_column_is_its_texts_and_a_null_names_its_position(column):
    assert summarize_many(column(LINES)) == LINES
    with pytest.raises(StructsumError, match=r"position 2 \(from 0\) is null"):
        summarize_many(column([*LINES, None]))


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table])
def test_a_whole_table_is_refused_with_the_fix(table):
    for call in (structsum.load("lead").summarize_many, structsum.train):
        with pytest.raises(StructsumError, match=r'column of texts, as in table\["text"\]'):
            call(table({"id": ["1", "2"], "text": LINES}))


@pytest.mark.parametrize(
    ("value", "message"), [(3, "must be a string, not int"), (LINES, r"Document\(sentences=")]
)
def test_a_value_that_is_no_text_names_its_position(value, message):
    with pytest.raises(StructsumError, match=f"position 1 .*{message}"):
        summarize_many(["Fine.", value])
