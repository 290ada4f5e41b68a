"""For each of Li's constraints, a corpus on which it moves the weights as it is meant to."""

import numpy as np
import pytest

import structsum
from structsum import Document
from structsum.core.errors import CollapseError
from structsum.learning.plane import ONE, Plane, Point
from tests.support.tiny import batch_of, task_of, tiny_documents


def words(name, count):
    return " ".join(f"{name}{number}" for number in range(count))


def trained(document, settings):
    method = f"indstr-svm:features=li-basic,ranking_weight=0,{settings}"
    return structsum.train([document], method, sentences="gold")


def value(model, document, summary):
    """F of a set of sentences, from its concepts one by one."""
    scorer = model.content.scorer
    encoded = scorer.encoder.encode(batch_of([document]))
    total = encoded.scores(scorer.scores_by_feature)[summary].sum()
    for (offsets, items, _), indices in encoded.concepts:
        covered = {item for s in summary for item in items[offsets[s] : offsets[s + 1]]}
        total += sum(scorer.scores_by_feature[indices[item]] for item in covered)
    return total


def test_diversity_caps_what_the_concepts_that_gold_sentences_share_may_weigh():
    # Nothing but the words that they share tells the gold sentences from the rest.
    shared = words("topic", 4)
    lines = [words("x", 10), f"{shared} {words('y', 1)}", f"{shared} {words('z', 1)}"]
    lines += [words(f"{name}{size}x", size) for name in "abcd" for size in (1, 5)]
    document = Document(sentences=lines, extract=[1, 2])

    def double_counted(constraints):
        model = trained(document, f"c=50,mu=0,slack=separate,constraints={constraints}")
        return (
            value(model, document, [1])
            + value(model, document, [2])
            - value(model, document, [1, 2])
        )

    assert double_counted("none") > 0.03
    assert double_counted("diversity") < 0.003


# Each rival has one gold sentence, so 1 - F1 is 0.5 for all. They differ in the other subtopic.
SUBTOPICS = Document(
    sentences=[words("a", 4), words("b", 6), f"{words('b', 5)} {words('c', 3)}", words("d", 2)],
    extract=[0, 1],
)


def margins(settings):
    model = trained(SUBTOPICS, settings)
    gold = value(model, SUBTOPICS, [0, 1])
    return gold - value(model, SUBTOPICS, [0, 2]), gold - value(model, SUBTOPICS, [0, 3])


def test_coverage_widens_the_margin_over_a_rival_that_misses_a_subtopic():
    # Its loss never exceeds 1 - F1, so only a weight, or a margin still unmet, lets it act.
    common = "c=0.01,slack=separate,coverage_weight=8,constraints="
    (_, without), (_, with_it) = margins(common + "none"), margins(common + "coverage")
    assert with_it > 1.5 * without > 0


def test_balance_demands_a_full_margin_over_a_lopsided_rival():
    (_, without), (even, with_it) = (
        margins("c=50,constraints=none"),
        margins("c=50,constraints=balance"),
    )
    assert without < 0.8
    assert with_it > 0.95
    assert even < with_it


@pytest.mark.parametrize(
    "settings", ["slack=separate,mu=0", "slack=shared,losses=printed,graph=path"]
)
def test_a_plane_touches_the_risk_at_its_own_point(settings):
    """The plane is built from counts of features, and the violations from the search's own sums."""
    batch = batch_of(tiny_documents(0, count=30, sentences=(4, 7)))
    task = task_of(f"indstr-svm:ranking_weight=0,{settings}", batch)
    basis, problem = task.encoder.space.basis(), task.problem(batch)
    scores_by_feature, plane = (
        basis @ np.random.default_rng(0).normal(0, 0.1, basis.shape[1]),
        Plane.empty(basis.shape[0]),
    )
    slacks, risks = problem.slacks, []

    def recorded(amounts):
        violated = slacks(amounts)
        risks.append(sum(amounts[name] @ violated[name] for name in amounts))
        return violated

    problem.slacks = recorded
    problem.add_to(plane, Point(scores_by_feature, scores_by_feature))
    assert plane.loss - plane.direction @ scores_by_feature == pytest.approx(risks[0], rel=1e-5)
    assert risks[0] > ONE


def test_noisy_extracts_collapse_it_only_without_the_ranking_constraint():
    """Early sentences are picked twice as often as late ones, so any one extract is mostly luck."""
    chance, documents = np.random.default_rng(0), []
    for document in tiny_documents(0, count=60, sentences=(12, 12)):
        extract = chance.choice(12, 2, replace=False, p=np.repeat([2, 1], 6) / 18).tolist()
        documents.append(Document(sentences=document.sentences, extract=extract))
    with pytest.raises(CollapseError):
        structsum.train(documents, "indstr-svm:c=1,ranking_weight=0", validation=documents[:2])
    model = structsum.train(documents, "indstr-svm:c=1", validation=documents[:2])
    assert (
        np.mean([s.index < 6 for x in model.summarize_many(documents) for s in x.sentences]) > 0.7
    )
