"""The stage of the expected reference gives one result, wherever it runs and however often."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import structsum
from structsum import Document, StructsumError
from structsum.learning import checkpoint as checkpoints
from structsum.learning import sampling, shard
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.common import Common
from structsum.learning.expected import context, schedule, stage
from structsum.learning.expected.optimizer import Descent
from structsum.learning.expected.progress import Progress
from structsum.learning.shard import Shard, Subset
from structsum.scoring.stored import expected_arrays
from tests.support.tiny import articles, batch_of

STORED = Path(__file__).parents[2] / "stored"
EVERYTHING = Subset("summaries", 0)
ARTICLES = articles(9)
DOCUMENTS = [
    *ARTICLES,
    replace(ARTICLES[0], summaries=ARTICLES[1].summaries),  # a copy has the same key
    replace(ARTICLES[2], summaries=()),  # and this one is no training document
    Document("Yes.", summaries="Yes."),  # it has no pair of words
]


class Shards:
    """A corpus of several shards, which answer at once, as Ray's may."""

    def __init__(self, documents, shards=1, batch_size=100):
        self.shards = [
            Shard(batch_of(own[at : at + batch_size]) for at in range(0, len(own), batch_size))
            for own in (documents[first::shards] for first in range(shards))
        ]

    def ask(self, question, *arguments):
        return iter([question(each, *arguments) for each in self.shards])

    def set_loss(self, subset, loss):
        self.ask(Shard.set_loss, subset, loss)


@pytest.fixture(scope="module", autouse=True)
def small_steps():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "SMALLEST_STEP", 500)
        patch.setattr(schedule, "STEP_GROWTH", 0)
        patch.setattr(schedule, "WARM_UP", 1)
        patch.setattr(context, "STEPS_A_SAVE", 2)
        patch.setattr(context, "FEWEST_HOLDERS", 3)
        patch.setattr(checkpoints, "_FRACTION_OF_TIME", np.inf)
        patch.setattr("structsum.scoring.expected.network._FEWEST_UPDATES", 1)
        yield


def fit(corpus, path=None, init=None, reads_context=True):
    split = sampling.unsplit(corpus, EVERYTHING, len(DOCUMENTS) - 1)
    saved = path and Checkpoint(str(path), resume=True).of_stage(split.size)
    expected, is_continued = stage.ExpectedReferenceStage(reads_context).fit(
        corpus, split, Common.of(corpus, EVERYTHING), init, saved
    )
    return expected_arrays(expected) | {"is_continued": is_continued}


@pytest.fixture(scope="module")
def unbroken(small_steps):
    return fit(Shards(DOCUMENTS))


@pytest.mark.parametrize(("shards", "batch_size", "order"), [(1, 1, -1), (2, 100, 1), (3, 2, -1)])
def test_it_is_the_same_on_any_shards_in_any_batches_and_order(
    unbroken, shards, batch_size, order, monkeypatch
):
    monkeypatch.setattr(shard, "_GRADIENT_DOCUMENTS", shards)
    assert unbroken["context_word_output_from_0"].any()
    np.testing.assert_equal(fit(Shards(DOCUMENTS[::order], shards, batch_size)), unbroken)


@pytest.mark.parametrize("most", [4, 100])
def test_each_pass_reads_the_lowest_keys_once_each_in_another_order(most, monkeypatch):
    monkeypatch.setattr(schedule, "MOST_DOCUMENTS", most)
    steps = schedule.plan_steps(Shards(ARTICLES, 2), EVERYTHING)
    passes = np.concatenate([step.keys for step in steps]).reshape(schedule.PASSES, -1)
    lowest = sorted(EVERYTHING.sampling_keys(batch_of(ARTICLES)))[:most]
    assert all(sorted(keys) == lowest for keys in passes)
    assert list(passes[0]) != list(passes[1])


def interrupted(path, monkeypatch, steps, init=None):
    """Stop a fit after this many steps. The list grows by the number of each later step."""
    after, taken = Descent.after, []

    def watched(self, *arguments):
        if self.steps == steps and not taken:
            taken.append(None)
            raise KeyboardInterrupt
        if taken:
            taken.append(self.steps)
        return after(self, *arguments)

    monkeypatch.setattr(Descent, "after", watched)
    with pytest.raises(KeyboardInterrupt):
        fit(Shards(DOCUMENTS), path, init)
    monkeypatch.setattr(stage, "_fit_expected", None)
    return taken


@pytest.mark.parametrize(("steps", "saved"), [(1, 0), (5, 4)])
def test_it_resumes_to_the_same_result(unbroken, steps, saved, tmp_path, monkeypatch):
    taken = interrupted(tmp_path / "checkpoint", monkeypatch, steps)
    np.testing.assert_equal(fit(Shards(DOCUMENTS, 2), tmp_path / "checkpoint"), unbroken)
    assert taken[1] == saved
    taken[1:] = []
    np.testing.assert_equal(fit(Shards(DOCUMENTS), tmp_path / "checkpoint"), unbroken)
    assert taken[1:] == []


def test_fine_tuning_resumes_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "_suits", lambda *arguments: True)
    init = structsum.load(STORED / "version-2/context.model")
    init = init.content.scorer.encoder.expected
    unbroken = fit(Shards(DOCUMENTS), init=init)
    interrupted(tmp_path / "checkpoint", monkeypatch, 3, init)
    np.testing.assert_equal(fit(Shards(DOCUMENTS), tmp_path / "checkpoint", init), unbroken)


def test_it_goes_on_from_a_stored_checkpoint(tmp_path, monkeypatch):
    """The file is of step 4, with its numbers rounded and compressed to keep it small."""
    shutil.copy(STORED / "version-3/checkpoint-stage", tmp_path)
    monkeypatch.setattr(stage, "_fit_expected", None)
    saved = Checkpoint(str(tmp_path / "checkpoint"), resume=True).of_stage(len(DOCUMENTS) - 1)
    stored = saved.open(lambda arrays: Progress.from_arrays(arrays, steps=100))
    assert stored.descent.steps == 4
    result = fit(Shards(DOCUMENTS), tmp_path / "checkpoint")
    moved = result["context_token_1_from_1"] - stored.expected.context.weights["token_1_from_1"]
    assert 0 < np.abs(moved).max() < 0.02


def test_without_context_it_resumes_past_the_networks(tmp_path, monkeypatch):
    first = fit(Shards(DOCUMENTS), tmp_path / "checkpoint", reads_context=False)
    monkeypatch.setattr(stage, "_fit_expected", None)
    again = fit(Shards(DOCUMENTS), tmp_path / "checkpoint", reads_context=False)
    np.testing.assert_equal(again, first)


@pytest.fixture(scope="module")
def saved(small_steps, tmp_path_factory):
    path = tmp_path_factory.mktemp("stage") / "checkpoint"
    fit(Shards(DOCUMENTS), path)
    return Checkpoint(str(path), resume=True).of_stage(len(DOCUMENTS) - 1)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("counts", None),
        ("is_continued", lambda array: array + 2),
        ("steps", None),
        ("steps", lambda array: array + 100),
        ("steps", np.negative),
        ("context_stems", None),
        ("context_token_1_from_2", np.ravel),
        ("points", lambda array: array[:, 1:]),
        ("points", lambda array: array + 1e6),
        ("momenta", np.float64),
        ("squares", np.negative),
    ],
)
def test_a_damaged_checkpoint_is_refused(saved, name, change):
    def read(arrays):
        array = arrays.pop(name)
        return Progress.from_arrays(arrays | ({name: change(array)} if change else {}), steps=100)

    with pytest.raises(StructsumError, match=f"is damaged .its array {name} "):
        saved.open(read)
