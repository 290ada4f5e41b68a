"""The files that the configurations in infra/ expect at `s3://newsroom`, in a folder."""

import shutil
from pathlib import Path

import structsum

INFRA = Path(__file__).parents[2] / "infra"
DATE = "2026-12-24"
DOCUMENTS = 150


def write_newsroom(folder, corpus):
    """A model, and one date's articles in two files, so that two workers have one each."""
    articles = folder / "articles" / DATE
    articles.mkdir(parents=True)
    for split in ("test", "validation"):
        shutil.copy(corpus[split], articles)
    structsum.load("science").save(folder / "models/desk.model")
    return folder


def moved_to(place, name="nightly.toml"):
    """A file of infra/, with `place` for `s3://newsroom`."""
    return (INFRA / name).read_text().replace("s3://newsroom", str(place))
