"""What every method promises, whatever it does inside."""

import pickle

import pytest

import structsum
from structsum import Document
from structsum.api import BUNDLED
from structsum.methods import METHODS, UNTRAINED
from tests.support.tiny import articles

TRAINED = [name for name in METHODS if name not in UNTRAINED]
OTHER_FEATURES = ["lr:features=rich", "nb:features=li-all", "svm-map:features=li-basic"]
DOCUMENTS = [
    *articles(5, start=100),
    Document(
        "Tides  turn\ttwice a day. The moon\npulls them.\n\nÉtude 😀 ends. 基站覆盖三个社区。"
    ),
]


@pytest.fixture(
    scope="module",
    params=[*BUNDLED, *UNTRAINED, *TRAINED, *OTHER_FEATURES, "structsum:features=li-all"],
)
def model(request):
    if request.param in BUNDLED + UNTRAINED:
        return structsum.load(request.param)
    return structsum.train(articles(15), request.param)


@pytest.mark.parametrize(
    ("budget", "size"),
    [
        ({"sentences": 2}, lambda summary: len(summary.sentences)),
        ({"words": 25}, lambda summary: len(summary.text.split())),
        ({"characters": 110}, lambda summary: len(summary.text)),
    ],
)
def test_the_budget_is_kept_and_the_text_is_verbatim(model, budget, size):
    for document, summary in zip(DOCUMENTS, model.summarize_many(DOCUMENTS, **budget), strict=True):
        assert 0 < size(summary) <= sum(budget.values())
        assert all(document.text[each.start : each.end] == each.text for each in summary.sentences)
        indices = [each.index for each in summary.sentences]
        assert indices == sorted(set(indices))
        assert sorted(each.rank for each in summary.sentences) == list(range(1, len(indices) + 1))


def test_a_ratio_is_a_share_of_the_words(model):
    text = DOCUMENTS[0].text
    assert 0.2 < len(model.summarize(text, ratio=0.4).text.split()) / len(text.split()) <= 0.4
    assert len(model.summarize(text, ratio=1).sentences) == 12


def test_the_result_is_the_same_again_alone_and_after_saving(model, tmp_path):
    first = list(model.summarize_many(DOCUMENTS))
    assert [model.summarize(document) for document in DOCUMENTS] == first
    model.save(tmp_path / "model")
    for copy in (structsum.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert list(copy.summarize_many(DOCUMENTS)) == first
        assert copy.model_id == model.model_id


def test_empty_and_short_documents(model):
    texts = ["", " \n", Document(sentences=[]), "Only this one.", "?!"]
    summaries = list(model.summarize_many(texts))
    assert [each.status for each in summaries] == ["empty_document"] * 3 + ["ok"] * 2
    assert [each.text for each in summaries] == ["", "", "", "Only this one.", "?!"]
    assert model.summarize("Far too many words.", words=2).status == "nothing_fits"
    assert model.summarize("", explain=True).explanation == ()
    assert model.score("") == ()


def test_contributions_add_up_to_the_score(model):
    for summary in model.summarize_many(DOCUMENTS, explain=True):
        for sentence, reasons in zip(summary.sentences, summary.explanation, strict=True):
            assert reasons.index == sentence.index
            assert sum(each.value for each in reasons.contributions) == pytest.approx(
                sentence.score
            )
            assert all(each.word in sentence.text for each in reasons.expected_words)


def test_a_sentence_alone_scores_as_it_does_when_chosen_first(model):
    scored = model.score(DOCUMENTS[0])
    first = min(model.summarize(DOCUMENTS[0]).sentences, key=lambda each: each.rank)
    assert [each.index for each in scored] == list(range(12))
    assert scored[first.index].score == pytest.approx(first.score, abs=1e-5)
