"""The budget `auto`."""

import numpy as np
import pytest

import structsum
from structsum import StructsumError
from structsum.selection.budget import AUTO, Budget
from structsum.selection.gains import marginal_gains
from structsum.selection.objective import build_objective
from structsum.selection.oracle import ORACLE_RULES, rouge_terms
from structsum.selection.selector import select
from tests.support.tiny import articles, batch_of, chosen, tiny_documents


def test_auto_gives_the_summary_of_the_size_at_which_rouge_first_peaks():
    batch = batch_of(tiny_documents(0, count=60))
    objective = build_objective(np.zeros(len(batch.positions)), rouge_terms(batch))
    summaries, values = [], []
    for size in range(1, 9):
        picks, candidates = select(objective, ORACLE_RULES, batch, Budget("sentences", size))
        gains = marginal_gains(objective, candidates, picks)
        summaries.append(chosen(picks, batch))
        values.append(gains.totals(gains.by_term.sum(axis=0)))
    peaks = np.argmax(np.diff(values, axis=0) <= 0, axis=0)
    assert len(set(peaks)) > 2
    ours = chosen(select(objective, ORACLE_RULES, batch, AUTO).picks, batch)
    assert ours == [summaries[peak][document] for document, peak in enumerate(peaks)]


def test_a_model_trained_at_auto_keeps_it_and_finds_the_references_length(tmp_path):
    structsum.train(articles(25), sentences="auto").save(tmp_path / "model")
    summaries = structsum.load(tmp_path / "model").summarize_many(articles(5, start=100))
    assert [each.text.count("Officials") == len(each.sentences) == 2 for each in summaries] == [
        1
    ] * 5
    assert structsum.summarize("", sentences="auto").status == "empty_document"


def test_a_model_with_no_expected_reference_refuses_auto_at_once():
    with pytest.raises(StructsumError, match="lead has no expected reference"):
        structsum.load("lead").summarize_many([], sentences="auto")
    for method, options in (("lr", {}), ("structsum", {"with_extract": True})):
        with pytest.raises(StructsumError, match="trained on written summaries"):
            structsum.train(articles(3, **options), method, sentences="auto")
