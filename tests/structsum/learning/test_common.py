"""What someone with a model's file and a list of words can read back of its documents."""

import random
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest

import structsum
from structsum import Document, Model
from structsum.learning import common
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.config import TrainingConfig
from structsum.learning.shard import LocalCorpus
from structsum.learning.training import train_corpus
from structsum.methods import parse_method
from structsum.scoring.encoder import word_bucket
from structsum.scoring.expected import holders
from structsum.scoring.expected.counts import HELD
from structsum.text.tokens import stem_ids
from tests.support.tiny import articles, batch_of

STORED = Path(__file__).parents[2] / "stored"
SECRET = ["Quill", "embezzled", "ninety", "thousand", "guilders", "overseas"]
WORD_LIST = [*SECRET, "walrus", "teapot", "Officials", "announced"]
METHOD = "structsum:c=1"


def corpus(holding, copies=1, size=14):
    """The secret is in some documents and their references. Each copy has a line of its own."""
    documents, secret = articles(size), " ".join(SECRET) + "."
    told = [
        Document(f"{secret} {each.text} Copy {copy}.", summaries=secret)
        for each in documents[:holding]
        for copy in range(copies)
    ]
    return told + documents[holding:]


def counted(model, phrases):
    """How many documents the model says hold each phrase of one word or two."""
    batch = batch_of([Document(sentences=[phrase]) for phrase in phrases])
    words, pairs = model.content.scorer.encoder.expected.counts.look_up(batch)
    return np.expm1((pairs if " " in phrases[0] else words)[HELD])


def read_back(model):
    """The words and the pairs of words that any part of the file knows."""
    scorer, known = model.content.scorer, set()
    if expected := scorer.encoder.expected:
        for phrases in (WORD_LIST, [" ".join(pair) for pair in product(WORD_LIST, repeat=2)]):
            known.update(np.array(phrases)[counted(model, phrases) > 0])
    for word, stem in zip(WORD_LIST, stem_ids(" ".join(WORD_LIST)), strict=True):
        weights = scorer.scores_by_feature[scorer.encoder.space.first_word :]
        is_embedded = expected and expected.context and stem in expected.context.stems
        if is_embedded or weights[word_bucket(stem)] or weights[word_bucket(stem >> 16)]:
            known.add(word)
    return known


def saved(model, folder):
    model.save(folder / "model")
    return structsum.load(folder / "model")


@pytest.fixture(scope="module")
def leaky():
    """A model as earlier releases trained it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(holders, "FEWEST_HOLDERS", 0)
        patch.setattr(common, "FEWEST_HOLDERS", 0)
        return structsum.train(corpus(3, 4), METHOD, sentences=1, validation=corpus(3, 1, 3))


def test_the_secret_is_read_back_from_a_model_that_keeps_rare_pairs(leaky):
    assert read_back(leaky) >= {*SECRET, *map(" ".join, pairwise(SECRET))}


@pytest.mark.parametrize(
    ("method", "holding", "copies"),
    [
        (METHOD, 9, 1),
        (METHOD + ",context=on", 3, 17),
        ("nb:features=rich", 3, 4),
        ("lr:c=1,features=rich", 3, 4),
    ],
)
def test_nothing_is_read_back_that_under_ten_distinct_documents_hold(
    method, holding, copies, tmp_path
):
    documents = corpus(holding, copies, size=20)
    model = structsum.train(documents, method, sentences=1, validation=documents[:2])
    known = read_back(saved(model, tmp_path))
    assert {"Officials", "announced"} <= known <= {"Officials", "announced", "Officials announced"}


def test_nothing_rare_survives_fine_tuning_from_an_earlier_release(leaky, tmp_path, caplog):
    init = saved(leaky, tmp_path)
    tuned = structsum.train(articles(20, 50), METHOD, init=init, validation=articles(2, 90))
    assert np.array_equal(tuned.content.scorer.encoder.edges, init.content.scorer.encoder.edges)
    assert read_back(tuned) == {"Officials", "announced", "Officials announced"}
    assert "train it again" in caplog.text


def test_a_fine_tuned_model_differs_from_its_init_in_no_rare_word(tmp_path):
    """Each word of the secret is common in the first documents, and in two of the next."""
    chance = random.Random(0)
    first = [
        replace(each, text=f"{' '.join(chance.sample(SECRET, 6))} {each.text}")
        for each in articles(20, 50)
    ]
    init = saved(structsum.train(first, METHOD, validation=first[:2]), tmp_path)
    tuned = structsum.train(corpus(2), METHOD, init=init, validation=corpus(2)[:2])
    assert counted(tuned, ["Officials"]) > counted(init, ["Officials"])
    assert counted(tuned, SECRET).tolist() == counted(init, SECRET).tolist() != [0] * len(SECRET)
    assert not changed_weights(tuned, init)


def changed_weights(tuned: Model, init: Model):
    places = [word_bucket(stem) for stem in stem_ids(" ".join(SECRET))]
    first = tuned.content.scorer.encoder.space.first_word
    after, before = (
        each.content.scorer.scores_by_feature[first:][places] for each in (tuned, init)
    )
    return after.any() and not np.array_equal(after, before)


def test_fine_tuning_a_bundled_model_keeps_its_common_words_alone():
    extracts = articles(6, with_extract=True)
    tuned = structsum.train(extracts, METHOD, init="science", validation=extracts[:2])
    held = tuned.content.scorer.encoder.expected.counts.documents()
    assert len(held) > 10_000
    assert held.min().round() == holders.FEWEST_HOLDERS


class Unwritten(Checkpoint):
    def save(self, state):
        pass


def test_a_checkpoint_of_an_earlier_release_gives_a_model_with_nothing_rare():
    config = TrainingConfig(parse_method("structsum:c=1,features=wu"), labels="summaries")
    documents = list(structsum.read(STORED / "corpus.jsonl"))
    checkpoint = Unwritten(str(STORED / "checkpoint"), resume=True)
    model = train_corpus(LocalCorpus.of(documents, config.families), config, None, checkpoint)
    assert model.content.scorer.encoder.expected.counts.documents().min().round() >= 10
