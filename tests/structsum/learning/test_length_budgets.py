"""Training under a budget of length, on documents that have scraps to fill one with."""

import random

import numpy as np
import pytest

import structsum
from structsum import Document
from structsum.learning.plane import Plane, Point
from structsum.scoring.space import BINS, EXPECTED, FIRST_BIN
from structsum.selection.budget import Budget
from tests.support.tiny import articles, batch_of, task_of

BUDGETS = [{"words": 32}, {"characters": 180}, {"ratio": 0.18}]


def with_scraps(count, start=0):
    chance, documents = random.Random(start), []
    for document in articles(count, start, with_extract=True):
        words = document.text.lower().replace(".", "").split()
        scraps = [f"Well {' '.join(chance.sample(words, 3))}." for _ in range(15)]
        lines = chance.sample([*document.sentences, *scraps], 27)
        documents.append(Document(sentences=lines, summaries=document.summaries))
    return documents


@pytest.mark.parametrize("method", ["structsum", "indstr-svm", "svm-map", "svm-rank"])
@pytest.mark.parametrize("budget", BUDGETS, ids=str)
def test_a_toll_on_every_sentence_meets_no_margin(method, budget):
    """The bins of one value hold each sentence once, so their sum is a number of sentences."""
    batch = batch_of(with_scraps(10))
    task = task_of(method, batch, Budget.of(**budget), "summaries")
    zeros = np.zeros(task.encoder.space.size)
    plane = Plane.empty(len(zeros))
    task.problem(batch).add_to(plane, Point(zeros, zeros))
    assert plane.loss > 0
    assert abs(plane.direction[FIRST_BIN : FIRST_BIN + BINS].sum()) < plane.loss / 1000


def test_the_expected_reference_keeps_its_weight():
    documents, held_out = with_scraps(30), with_scraps(4, start=100)
    by_words, by_sentences = (
        structsum.train(documents, "structsum:c=0.15", validation=held_out, **budget)
        for budget in ({"words": 32}, {"sentences": 2})
    )
    assert by_words.record["solves"]
    weights = [
        each.content.scorer.scores_by_feature[EXPECTED].sum() for each in (by_words, by_sentences)
    ]
    assert weights[0] == pytest.approx(weights[1], rel=0.2)
