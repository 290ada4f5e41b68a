"""Fine-tuning."""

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
    return model.parts.scorer.encoder.expected.counts.tables[0, :, HELD].max()


def test_it_keeps_the_features_and_bins_and_adds_to_the_counts(last_month):
    tuned = structsum.train(articles(15, start=100), init=last_month, validation=UNSEEN)
    before, after = (each.parts.scorer.encoder for each in (last_month, tuned))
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

    tuned = structsum.train(map(contrary, articles(15, 100, with_extract=True)), init=last_month)
    assert last_month.summarize(UNSEEN[0]).text.count("Officials") == 2
    assert "Officials" not in tuned.summarize(UNSEEN[0]).text


def test_extracts_fine_tune_a_model_of_written_summaries_and_the_other_way_round(tmp_path):
    extracts = articles(8, with_extract=True)
    for init, labels in (("news", "extract"), (structsum.train(extracts), "summaries")):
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
    afresh, tuned = (structsum.train(articles(8), init=init) for init in (None, "science"))
    assert list(tuned.summarize_many(UNSEEN)) == list(afresh.summarize_many(UNSEEN))
