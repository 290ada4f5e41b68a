"""Summaries and flags change only on purpose. `python -m tests.pinned` pins them again."""

import json

import numpy as np
import pytest

from tests.pinned.observed import FOLDER, MODELS, flags_of_commands, picks_of, trained_model

PICKS = json.loads((FOLDER / "picks.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_a_model_picks_and_scores_as_it_did(name):
    for ours, pinned in zip(picks_of(MODELS[name]()), PICKS[name], strict=True):
        assert [index for index, _ in ours] == [index for index, _ in pinned]
        np.testing.assert_allclose(ours, pinned, atol=1e-3)


def test_training_gives_nearly_the_model_that_it_did():
    """Another processor rounds differently, and training magnifies that."""
    pairs = [
        (dict(ours), dict(pinned))
        for ours, pinned in zip(picks_of(trained_model()), PICKS["trained"], strict=True)
    ]
    same = [ours[i] - pinned[i] for ours, pinned in pairs for i in ours.keys() & pinned.keys()]
    scores = [score for _, pinned in pairs for score in pinned.values()]
    assert len(same) >= 0.85 * len(scores)
    assert np.median(np.abs(same)) <= 0.1 * np.mean(np.abs(scores))


def test_every_command_has_its_flags():
    """A flag may be added here, and never taken away."""
    assert flags_of_commands() == json.loads((FOLDER / "flags.json").read_text())
