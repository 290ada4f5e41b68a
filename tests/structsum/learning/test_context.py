"""Training with `context=on`, and what a model with a context network then does."""

import random
from dataclasses import replace

import numpy as np
import pytest

import structsum
from structsum import Document, StructsumError
from structsum.api import model_from
from structsum.learning import sampling
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.common import Common
from structsum.learning.config import TrainingConfig
from structsum.learning.expected import schedule
from structsum.learning.expected.optimizer import orthogonalized
from structsum.learning.fitting import fit_encoder
from structsum.learning.shard import LocalCorpus, Subset
from structsum.learning.training import train_corpus
from structsum.methods import parse_method
from structsum.model import file
from structsum.reports.model_text import model_lines
from structsum.scoring.expected import counts
from structsum.storage import archive
from tests.support.tiny import CONTENT, articles, batch_of

METHOD = "structsum:c=1,features=wu,context=on"
TRAINING, UNSEEN = articles(8), articles(3, start=500)


def train(checkpoint):
    config = TrainingConfig(parse_method(METHOD))
    corpus, held_out = (LocalCorpus.of(x, config.families) for x in (TRAINING, UNSEEN))
    return train_corpus(corpus, config, held_out, checkpoint)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return str(tmp_path_factory.mktemp("context") / "checkpoint")


@pytest.fixture(scope="module")
def model(checkpoint):
    return train(Checkpoint(checkpoint, resume=False))


def expected_for(method, documents, init=None, labels="summaries"):
    """The expected reference that a training would have, without its rounds."""
    corpus = LocalCorpus([batch_of(documents)])
    split = sampling.unsplit(corpus, Subset(labels, 0), len(documents))
    method = TrainingConfig(parse_method(method), init=init).method
    return fit_encoder(
        corpus,
        split,
        Common.of(corpus, split.training),
        method,
        init and init.content.scorer.encoder,
    ).expected


def network_of(model):
    return model.content.scorer.encoder.expected.context


def cued(seed):
    """Its reference is the word after "yak", where every sentence has both "yak" and "emu"."""
    chance = random.Random(seed)
    words = chance.sample(CONTENT, len(CONTENT))
    lines, wanted = [], []
    for one, other in zip(words[::2], words[1::2], strict=True):
        lines.append(" ".join(chance.sample([f"yak {one}", f"emu {other}"], 2)))
        wanted.append(one)
    return Document(sentences=lines, summaries=" ".join(wanted))


def test_it_learns_what_only_the_order_of_words_tells_from_other_folds_counts(monkeypatch):
    views, look_up = set(), counts.NgramCounts.look_up

    def watched(self, batch):
        views.add(len(self.tables))
        return look_up(self, batch)

    monkeypatch.setattr(counts.NgramCounts, "look_up", watched)
    monkeypatch.setattr(schedule, "SMALLEST_STEP", 50)
    monkeypatch.setattr(schedule, "STEP_GROWTH", 0)
    monkeypatch.setattr(schedule, "WARM_UP", 1)
    monkeypatch.setattr(schedule, "RATE", 0.02)
    expected = expected_for(METHOD, list(map(cued, range(60)))).for_prediction()
    assert views == {counts.FOLDS}
    unseen = batch_of(list(map(cued, range(100, 120))))
    with_it, without = (
        counts.log_loss(unseen, (each[0] for each in probabilities(unseen)))
        for probabilities in (expected.probabilities, expected.probabilities_without_context)
    )
    assert with_it < without / 2


def test_orthogonalizing_keeps_the_singular_vectors_and_levels_their_values():
    matrices = np.random.default_rng(0).normal(0, 50, (2, 6, 6))
    left, _, right = np.linalg.svd(matrices)
    levelled = left.mT @ orthogonalized(matrices) @ right.mT
    np.testing.assert_allclose(levelled * (1 - np.eye(6)), 0, atol=1e-6)
    np.testing.assert_allclose(np.diagonal(levelled, axis1=1, axis2=2), 1, atol=0.35)


def test_a_checkpoint_holds_the_network(model, checkpoint, monkeypatch):
    monkeypatch.setattr("structsum.learning.expected.stage.fit_context", None)
    assert train(Checkpoint(checkpoint, resume=True)).model_id == model.model_id


def test_fine_tuning_goes_on_from_the_network_unless_it_is_turned_off(model):
    new, before = articles(4, start=100), network_of(model).weights["token_1_from_1"].copy()
    tuned = expected_for("structsum", new, model).context
    assert 0 < np.abs(tuned.weights["token_1_from_1"] - before).max() < 0.01
    assert tuned.scaling is network_of(model).scaling
    np.testing.assert_array_equal(network_of(model).weights["token_1_from_1"], before)
    assert expected_for("structsum:context=off", new, model).context is None


@pytest.mark.parametrize(
    ("method", "init", "recorded"),
    [
        ("structsum", "news-large", "structsum:context=on"),
        ("structsum:context=off", "news-large", "structsum"),
        ("structsum:context=on", "news", "structsum:context=on"),
        ("structsum", "news", "structsum"),
    ],
)
def test_the_setting_is_that_of_init_unless_it_is_given(method, init, recorded):
    settled = TrainingConfig(parse_method(method), init=structsum.load(init)).method
    assert settled.in_full() == parse_method(recorded).in_full()


def test_extracts_can_keep_a_network_but_cannot_train_one(model):
    extracts = articles(4, start=100, with_extract=True)
    with pytest.raises(StructsumError, match="context=on learns from written summaries"):
        structsum.train(extracts, METHOD)
    kept = expected_for("structsum", extracts, model, "extract").context
    np.testing.assert_equal(kept.weights, network_of(model).weights)
    assert expected_for("structsum:context=off", extracts, model, "extract").context is None


def test_digests_explanations_and_inspect_all_use_it():
    large = structsum.load("news-large")
    scorer = large.content.scorer
    encoder = replace(scorer.encoder, expected=replace(scorer.encoder.expected, context=None))
    plain = structsum.Model(replace(large.content, scorer=replace(scorer, encoder=encoder)))
    alone = large.summarize(UNSEEN[0], explain=True)
    digest = large.digest(UNSEEN[:1], sentences=3)
    scores = [each.score for each in alone.sentences]
    assert [each.score for each in digest.sentences] == pytest.approx(scores, abs=1e-5)
    whole = [each.summarize(UNSEEN[0], ratio=1, explain=True) for each in (large, plain)]
    assert whole[0].explanation[0].expected_words != whole[1].explanation[0].expected_words
    assert any("its context network has" in line for line in model_lines(large))


def repacked(model, change):
    header, arrays = file._header_and_arrays(model.content)
    change(header, arrays)
    return model_from(archive.pack(file.KIND, 2, header, arrays, compress=False), "it")


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("context_stems", None, "disagree"),
        ("context_stems", np.array([2, 1]), "out of order"),
        ("context_stems", np.arange(3), "context_embeddings is missing or has the wrong shape"),
        ("context_token_1_from_2", None, "missing"),
        ("context_token_1_from_2", np.zeros((48, 32), np.float32), "wrong shape"),
        ("context_pair_scaling", np.zeros((2, 10, 1)), "wrong shape"),
        ("context_word_output_bias", np.full(4, 1e8, np.float32), "out of range"),
    ],
)
def test_a_damaged_network_is_refused(model, name, array, message):
    def damage(header, arrays):
        arrays.pop(name) if array is None else arrays.update({name: array})

    with pytest.raises(StructsumError, match=message):
        repacked(model, damage)


def test_the_largest_weights_that_load_still_give_finite_scores(model):
    def enlarge(header, arrays):
        for name, array in arrays.items():
            if name.startswith("context") and name != "context_stems":
                arrays[name] = np.where(array < -0.1, -1e3, 1e3).astype(np.float32)

    assert np.isfinite([each.score for each in repacked(model, enlarge).score(UNSEEN[0])]).all()
