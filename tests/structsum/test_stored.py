"""Models and checkpoints of each format version. Later releases must open them as they are."""

import json
import zipfile
from pathlib import Path

import pytest

import structsum
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.config import TrainingConfig
from structsum.learning.shard import LocalCorpus
from structsum.learning.training import train_corpus
from structsum.methods import parse_method
from structsum.selection.budget import Budget

STORED = Path(__file__).parents[1] / "stored"
EXPECTED = {
    f"{folder}/{name}.model": expected
    for folder in ("models", "version-2", "version-3")
    for name, expected in json.loads((STORED / folder / "expected.json").read_text()).items()
}
DOCUMENTS = list(structsum.read(STORED / "corpus.jsonl"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_scores_as_it_did(name):
    model, expected = structsum.load(STORED / name), EXPECTED[name]
    assert model.model_id == expected["model_id"]
    assert [each.score for each in model.score(DOCUMENTS[0])] == pytest.approx(
        expected["scores"], abs=1e-3
    )
    assert [each.index for each in model.summarize(DOCUMENTS[0]).sentences] == expected["chosen"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_keeps_its_id_when_it_is_saved_again(name, tmp_path):
    structsum.load(STORED / name).save(tmp_path / "copy")
    assert structsum.load(tmp_path / "copy").model_id == EXPECTED[name]["model_id"]


def test_a_version_1_model_keeps_its_own_rules():
    text = "Sign up for the best reporting from the islands. The ferry sails again on Monday."
    models = (structsum.load(STORED / f"{x}/structsum.model") for x in ("models", "version-2"))
    assert [len(model.summarize(text).sentences) for model in models] == [2, 1]


class Watched(Checkpoint):
    """Notes where training has got to, in place of writing over the stored file."""

    first_saved = None

    def of_stage(self, documents):
        return None

    def save(self, state):
        self.first_saved = self.first_saved or (len(state.solves), len(state.cuts))


def resume(path, budget=None):
    config = TrainingConfig(parse_method("structsum:c=1,features=wu"), budget, "summaries")
    checkpoint = Watched(str(path), resume=True)
    model = train_corpus(LocalCorpus.of(DOCUMENTS, config.families), config, None, checkpoint)
    assert model.summarize(DOCUMENTS[0]).text.count("Officials") == 2
    return checkpoint.first_saved


@pytest.mark.parametrize(("name", "rounds"), [("checkpoint", 3), ("version-2/checkpoint", 1)])
def test_training_goes_on_from_a_stored_checkpoint(name, rounds):
    assert resume(STORED / name) == (1, rounds + 1)


def test_a_version_1_checkpoint_at_a_budget_of_length_does_its_rounds_again(tmp_path):
    with (
        zipfile.ZipFile(STORED / "checkpoint") as stored,
        zipfile.ZipFile(tmp_path / "checkpoint", "w") as edited,
    ):
        for name in stored.namelist():
            edited.writestr(name, stored.read(name).replace(b" 2 sentences ", b" 30 words "))
    assert resume(tmp_path / "checkpoint", Budget("words", 30)) == (0, 1)


def picked():
    lead = structsum.load("lead")
    for document in DOCUMENTS:
        lines = [each.text for each in lead.score(document)]
        extract = [index for index, line in enumerate(lines) if line.startswith("Officials")]
        yield structsum.Document(sentences=lines, extract=extract)


def train_on_extracts(checkpoint):
    config = TrainingConfig(parse_method("structsum:c=1,features=wu"))
    return train_corpus(LocalCorpus.of(picked(), config.families), config, None, checkpoint)


def test_training_on_extracts_goes_on_from_a_version_3_checkpoint():
    checkpoint = Watched(str(STORED / "version-3/checkpoint"), resume=True)
    assert train_on_extracts(checkpoint).summarize(DOCUMENTS[0]).text.count("Officials") == 2
    assert checkpoint.first_saved == (0, 3)
