import pytest

import structsum
from tests.support.runs import forked_workers, write_articles  # noqa: F401


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The path of a small model of the default method."""
    folder = tmp_path_factory.mktemp("model")
    documents = list(structsum.read(write_articles(folder / "train.jsonl", range(9000, 9120))))
    trained = structsum.train(documents, method="structsum:c=10", sentences=2)
    trained.save(folder / "small.model")
    return folder / "small.model"


@pytest.fixture
def corpus(tmp_path):
    return write_articles(tmp_path / "in" / "articles.jsonl", range(30))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
