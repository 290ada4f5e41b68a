"""The context network trains on Ray's workers, and outlives their deaths."""

from contextlib import suppress

import psutil
import pytest

import structsum
from jobs.train import TrainConfig, train
from structsum.learning.expected import schedule
from structsum.learning.expected.optimizer import Descent
from tests.support.runs import write_articles

pytestmark = pytest.mark.integration

METHOD = "structsum:c=1,features=wu,context=on"


def workers():
    """The actors of the private cluster that this process started."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if " ".join(child.cmdline()).startswith("ray::_Worker"):
                found.append(child)
    return found


def test_killing_a_worker_in_each_fit_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr(schedule, "SMALLEST_STEP", 1000)
    monkeypatch.setattr("structsum.learning.training.FEWEST_TO_SPLIT", 10)  # both fits on Ray
    corpus = tmp_path / "corpus"
    write_articles(corpus / "a.jsonl", range(20))
    write_articles(corpus / "b.jsonl", range(20, 40))
    in_process = structsum.train(structsum.read(corpus), METHOD)
    after, killed = Descent.after, []

    def deadly(self, *arguments):
        if self.steps == 3:
            killed.append(workers()[0])
            killed[-1].kill()
        return after(self, *arguments)

    monkeypatch.setattr(Descent, "after", deadly)
    config = TrainConfig(input=corpus, output=tmp_path / "model", method=METHOD, workers=2)
    assert train(config).model.model_id == in_process.model_id
    assert len(set(killed)) == 2  # without the held-out documents, and then with them
