"""Fine-tuning."""

from functools import partial

import numpy as np
import pytest

import structsum
from structsum import Document, StructsumError
from structsum.scoring.expected.counts import HELD
from tests.support.tiny import articles

UNSEEN = articles(6, start=500)


@pytest.fixture(scope="module")
def last_month():
    return structsum.train(articles(40), "structsum:c=1,features=wu", validation=UNSEEN)


def counted(model):
    return model.content.scorer.encoder.expected.counts.tables[0, :, HELD].max()


def test_it_keeps_the_features_and_bins_and_adds_to_the_counts(last_month):
    tuned = structsum.train(articles(15, start=100), init=last_month, validation=UNSEEN)
    before, after = (each.content.scorer.encoder for each in (last_month, tuned))
    assert tuned.method == "structsum:features=wu"
    assert tuned.record["init"] == last_month.model_id
    np.testing.assert_array_equal(after.edges, before.edges)
    assert counted(tuned) == pytest.approx(0.8 * 55, rel=0.01)
    moved = np.abs(after.expected.words.output - before.expected.words.output).max()
    assert 0 < moved < 0.1 * np.abs(before.expected.words.output).max()
    assert f"the init model {last_month.model_id}" in tuned.record["held_out"]["others"]


def test_references_of_the_opposite_taste_overrule_it(last_month):
    def contrary(document):
        others = [line for line in document.sentences if not line.startswith("Officials")]
        return Document(sentences=document.sentences, summaries="\n".join(others[-2:]))

    documents = list(map(contrary, articles(18, 100, with_extract=True)))
    tuned = structsum.train(documents[3:], init=last_month, validation=documents[:3])
    assert last_month.summarize(UNSEEN[0]).text.count("Officials") == 2
    assert "Officials" not in tuned.summarize(UNSEEN[0]).text


def test_extracts_fine_tune_a_model_of_written_summaries_and_the_other_way_round(tmp_path):
    extracts = articles(8, with_extract=True)
    for init, labels in (
        ("news", "extract"),
        (structsum.train(extracts, validation=extracts), "summaries"),
    ):
        tuned = structsum.train(extracts, init=init, labels=labels, validation=extracts)
        tuned.save(tmp_path / "model")
        summary = structsum.load(tmp_path / "model").summarize(UNSEEN[0])
        assert summary == tuned.summarize(UNSEEN[0])
        assert summary.text.count("Officials") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init": "lead"}, "must be a model of structsum"),
        ({"init": "news", "method": "lr"}, "lr cannot fine-tune"),
        ({"init": "news", "method": "structsum:features=wu"}, "has the features rich"),
        ({"init": "nwes"}, "there is no model"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(StructsumError, match=message):
        structsum.train(articles(3), **options)


def test_a_model_from_another_field_does_no_harm():
    afresh, tuned = (
        structsum.train(articles(8), init=init, validation=UNSEEN) for init in (None, "science")
    )
    assert list(tuned.summarize_many(UNSEEN)) == list(afresh.summarize_many(UNSEEN))


def picking(indices_of, count, start=100):
    documents = articles(count, start, with_extract=True)
    return [Document(sentences=each.sentences, extract=indices_of(each)) for each in documents]


def last_two(document):
    return [len(document.sentences) - 2, len(document.sentences) - 1]


def picks(model, document):
    return [each.index for each in model.summarize(document, sentences=2).sentences]


@pytest.mark.parametrize("init", ["general", "science", "taught"])
def test_ten_extracts_of_another_taste_overrule_it(init):
    if init == "taught":
        leads = picking(lambda document: [0, 1], 40, start=0)
        init = structsum.train(leads, validation=leads[:2])
    tuned = structsum.train(picking(last_two, 10), init=init)
    assert tuned.record["held_out"]["kept"] == "learned"
    assert all(picks(tuned, each) == last_two(each) for each in picking(last_two, 5, start=500))


def test_extracts_that_bear_it_out_leave_it_as_it_is():
    general = structsum.load("general")
    tuned = structsum.train(picking(partial(picks, general), 10), init=general, sentences=2)
    assert tuned.record["held_out"]["kept"] == "prior"
    assert tuned.content.rules == general.content.rules
    assert [picks(tuned, each) for each in UNSEEN] == [picks(general, each) for each in UNSEEN]
