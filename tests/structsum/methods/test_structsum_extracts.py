"""The default method on sentences that people picked."""

import random
from dataclasses import replace

import numpy as np
import pytest

import structsum
from structsum import Document
from structsum.learning.plane import ONE, Plane, Point
from structsum.learning.ranking import most_violated
from structsum.methods import structsum_extracts as extracts
from structsum.scoring.scorers import Taste
from structsum.selection.gains import marginal_gains, values_alone
from structsum.selection.needs.bundled import NEEDS
from structsum.selection.objective import build_objective
from tests.support.tiny import CONTENT, batch_of, task_of, tiny_documents

PRONOUNS = ("Ada Quill runs the ferry to Denby.", "She sold it.", "It sank.", "Rain fell all day.")


@pytest.mark.parametrize("init", [None, "general"])
def test_a_plane_touches_the_sum_of_both_papers_slacks(init):
    documents = [*tiny_documents(0, 12, (4, 6)), Document(sentences=PRONOUNS, extract=[1, 3])]
    batch = batch_of(documents)
    task = task_of("structsum", batch)
    if init:
        system = structsum.load(init).content.system
        task = replace(task, encoder=system.scorer.encoder, init=system)
    basis, problem = extracts.basis(task), task.problem(batch)
    point = basis @ np.random.default_rng(0).normal(0, 0.2, basis.shape[1])
    plane = Plane.empty(len(point))
    problem.add_to(plane, Point(point, point))

    def objective(terms):
        return build_objective(problem.encoded.scores(point), terms)

    whole = objective(problem.terms(point))
    targets = marginal_gains(whole, problem.candidates, problem.targets)
    slack = np.maximum(problem.f1_violation(whole, targets).amounts, 0).sum()
    every = problem.candidates._replace(eligibility=0 * problem.candidates.eligibility)
    alone = values_alone(objective(problem.encoded.terms(point)), every)
    for by_precision, weight in zip((True, False), extracts.RANKING, strict=True):
        contributions, losses = most_violated(
            alone, problem.in_target, batch.sentences.offsets, by_precision
        )
        slack += weight * (losses.sum() - contributions @ alone)
    assert (plane.loss - plane.direction @ point) / ONE == pytest.approx(slack, rel=1e-4)


def story(seed, picks_dangling):
    """Of two sentences that open alike, one names someone who has not been introduced."""
    chance = random.Random(seed)
    first, last, other = (word.title() + "son" for word in chance.sample(CONTENT, 3))
    introduced = f"Officials met {first} {last} at the mill."
    rivals = [f"Later {last} sold the old mill.", f"Later {other} sold the old mill."]
    order = chance.sample([0, 1], 2)
    lines = [introduced, *(rivals[each] for each in order)]
    return Document(sentences=lines, extract=[1 + order.index(0 if picks_dangling else 1)])


def test_the_price_of_needs_follows_what_people_picked():
    prices = []
    for picks_dangling in (False, True):
        documents = [story(seed, picks_dangling) for seed in range(20)]
        model = structsum.train(documents, "structsum:c=5,features=li-basic", validation=documents)
        prices.append(model.content.rules.needs.price)
    assert prices[0] > NEEDS.price > prices[1]


def test_a_sentence_takes_on_part_of_its_neighbours_lead_within_its_document():
    batch = batch_of([Document(sentences=["Ant.", "Bee.", "Cow."]), Document(""), Document("Dog.")])
    smoothed = Taste(1, neighbours=0.5).smoothed(np.array([6.0, 0, 0, 9]), batch)
    assert smoothed.tolist() == [6 - 1, 0 + 2 - 1, 0 - 1, 9]


@pytest.mark.parametrize(("extract", "sign"), [([2, 3, 4], 1), ([1, 3, 5], -1)])
def test_neighbours_count_as_far_as_picks_come_in_runs(extract, sign, tmp_path):
    plain = tiny_documents(0, 6, (8, 8))
    documents = [Document(sentences=each.sentences, extract=extract) for each in plain]
    model = structsum.train(documents, validation=documents[:2])
    assert np.sign(model.content.scorer.taste.neighbours) == sign
    model.save(tmp_path / "model")
    summary = structsum.load(tmp_path / "model").summarize(documents[0], explain=True)
    assert summary == model.summarize(documents[0], explain=True)
    for sentence, reasons in zip(summary.sentences, summary.explanation, strict=True):
        assert sum(each.value for each in reasons.contributions) == pytest.approx(sentence.score)
