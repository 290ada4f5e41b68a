"""What is pinned: the picks and scores of several models, and every command's flags."""

import re
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import structsum
from structsum.corpus.demo import write_demo_corpus

FOLDER = Path(__file__).parent
STORED = FOLDER.parent / "stored/models"
MODELS = {
    **{
        name: partial(structsum.load, name)
        for name in ("general", "general-large", "news", "news-large", "science", "lsa", "hits")
    },
    **{
        f"stored {name}": partial(structsum.load, STORED / f"{name}.model")
        for name in ("structsum", "indstr-svm", "crf")
    },
}
BUDGETS = ({"sentences": 3}, {"words": 70}, {"characters": 300}, {"ratio": 0.25})


@cache
def papers(part):
    with tempfile.TemporaryDirectory() as folder:
        return list(structsum.read(write_demo_corpus(folder)[part]))


def trained_model():
    return structsum.train(papers("train")[:40], sentences=3, validation=papers("validation")[:20])


def picks_of(model):
    """By budget and document, the index and the score of each chosen sentence."""
    documents = [(FOLDER / "article.txt").read_text(), *papers("test")[:7]]
    return [
        [[each.index, round(each.score, 5)] for each in summary.sentences]
        for budget in BUDGETS
        for summary in model.summarize_many(documents, **budget)
    ]


def flags_of_commands():
    commands = re.findall(r"^  (\w+) ", _help(), re.MULTILINE)
    return {
        name: sorted(set(re.findall(r"^  (?:-h, )?(--[\w-]+)", _help(name), re.MULTILINE)))
        for name in commands
    }


def _help(*command):
    program = Path(sys.executable).with_name("structsum")
    return subprocess.check_output([program, *command, "--help"], text=True)
