"""Models and a checkpoint that release 0.1.0 wrote. Later releases must open them as they are."""

import json
from pathlib import Path

import pytest

import structsum
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.recipe import Recipe
from structsum.learning.shard import LocalCorpus
from structsum.learning.training import train_corpus
from structsum.methods import parse_method

STORED = Path(__file__).parents[1] / "stored"
EXPECTED = json.loads((STORED / "models/expected.json").read_text())
DOCUMENTS = list(structsum.read(STORED / "corpus.jsonl"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_scores_as_it_did(name):
    model, expected = structsum.load(STORED / f"models/{name}.model"), EXPECTED[name]
    assert model.model_id == expected["model_id"]
    assert [each.score for each in model.score(DOCUMENTS[0])] == pytest.approx(
        expected["scores"], abs=1e-3
    )
    assert [each.index for each in model.summarize(DOCUMENTS[0]).sentences] == expected["chosen"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_keeps_its_id_when_it_is_saved_again(name, tmp_path):
    structsum.load(STORED / f"models/{name}.model").save(tmp_path / "copy")
    assert structsum.load(tmp_path / "copy").model_id == EXPECTED[name]["model_id"]


class Watched(Checkpoint):
    """Notes where training has got to, in place of writing over the stored file."""

    first_saved = None

    def save(self, state):
        self.first_saved = self.first_saved or (len(state.solves), len(state.cuts))


def test_training_goes_on_from_a_stored_checkpoint():
    recipe = Recipe(parse_method("structsum:c=1,features=wu"), labels="summaries")
    checkpoint = Watched(str(STORED / "checkpoint"), resume=True)
    model = train_corpus(
        LocalCorpus.of(DOCUMENTS, recipe.method.families), recipe, None, checkpoint
    )
    assert checkpoint.first_saved == (1, 4)
    assert model.summarize(DOCUMENTS[0]).text.count("Officials") == 2
