"""The search and its objective against a slow twin that works on lists of words."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from structsum import Document
from structsum.selection import subtopics
from structsum.selection.budget import GOLD, Budget
from structsum.selection.gains import marginal_gains
from structsum.selection.objective import build_objective
from structsum.selection.oracle import rouge_terms
from structsum.selection.rules import Rules
from structsum.selection.search import Effort, search
from tests.support.tiny import batch_of, chosen, content, tiny_documents

BUDGETS = [
    Budget("sentences", 3),
    Budget("words", 14),
    Budget("characters", 50),
    Budget("ratio", 0.5),
]


def slow_value(document, scores, costs, enough, summary):
    sentences = [document.sentences[index].split() for index in summary]
    reference = document.summaries[0].split()
    length = sum(map(len, sentences)) * max(1, enough / sum(costs[index] for index in summary))
    value = sum(scores[index] for index in summary)
    for shortfall, ngrams in enumerate((list, pairwise)):
        ours = Counter(ngram for sentence in sentences for ngram in ngrams(sentence))
        matches = (ours & Counter(ngrams(reference))).total()
        value += matches / (length + max(1, len(reference) - 2 * shortfall))
    return value


def slow_search(value, costs, limit, enough, effort):
    def fitting(summary):
        room = limit - sum(costs[index] for index in summary)
        return [index for index, cost in enumerate(costs) if index not in summary and cost <= room]

    def fill(summary):
        while sum(costs[index] for index in summary) < enough and fitting(summary):
            values = {index: value([*summary, index]) for index in fitting(summary)}
            mean = sum(values.values()) / len(values)
            summary.append(
                max(values, key=lambda i: (values[i] - mean) / costs[i] ** effort.per_cost)
            )
        return summary

    summary = fill([])
    for _ in range(effort.sweeps):
        for place in range(len(summary)):
            rest = summary[:place] + summary[place + 1 :]
            summary[place] = max(fitting(rest), key=lambda i: value([*rest, i]))
        fill(summary)
    return summary


@pytest.mark.parametrize("budget", BUDGETS, ids=str)
@pytest.mark.parametrize("effort", [Effort(), Effort(sweeps=2, per_cost=True)])
def test_search_and_gains_agree_with_the_slow_twin(budget, effort):
    documents = tiny_documents(0, count=60)
    batch = batch_of(documents)
    scores = np.random.default_rng(0).normal(0, 0.05, len(batch.positions))
    objective, candidates = (
        build_objective(scores, rouge_terms(batch)),
        Rules().candidates(batch, budget),
    )
    picks = search(objective, candidates, effort)
    earned = marginal_gains(objective, candidates, picks)
    totals = earned.totals(earned.scores(objective))
    for number, (document, summary) in enumerate(zip(documents, chosen(picks, batch), strict=True)):
        own = slice(*batch.sentences.offsets[number : number + 2])
        costs, (limit, enough) = (
            candidates.allowance.costs[own],
            (x[number] for x in candidates.allowance[1:3]),
        )

        def value(summary, known=(document, scores[own], costs, enough)):
            return slow_value(*known, summary)

        assert summary == slow_search(value, costs, limit, enough, effort)
        assert totals[number] == pytest.approx(value(summary) if summary else 0, abs=1e-5)


def alike(one, other, eta):
    one, other = set(content(one)), set(content(other))
    return bool(one & other) and len(one & other) / max(1, math.log(len(one) * len(other))) >= eta


@pytest.mark.parametrize("rule", ["path", "clique"])
def test_the_independence_graph_is_kept_until_it_runs_out(rule):
    documents = tiny_documents(1, count=80, sentences=(5, 9))
    batch = batch_of(documents)
    candidates = Rules(graph=rule, threshold=0.7).candidates(batch, Budget("sentences", 4))
    picks = search(build_objective(-batch.positions), candidates, Effort())
    for document, summary in zip(documents, chosen(picks, batch), strict=True):
        lines, expected = document.sentences, []
        for index in range(len(lines)):  # the scores fall, so the search goes in this order
            others = expected[-1:] if rule == "path" else expected
            if not any(alike(lines[index], lines[other], 0.7) for other in others):
                expected.append(index)
        expected += [index for index in range(len(lines)) if index not in expected]
        if rule == "clique":
            assert summary == expected[:4]
        else:  # a path may also be joined in its middle, but only once its end is reached
            assert summary[:2] == expected[:2]
            assert len(summary) == 4


def test_a_path_keeps_only_neighbours_apart():
    batch = batch_of([Document(sentences=["ant bee", "cow dog", "ant bee elk", "fox gnu"])])
    budget, objective = Budget("sentences", 3), build_objective(-batch.positions)
    for rule, expected in (("path", [0, 1, 2]), ("clique", [0, 1, 3])):
        candidates = Rules(graph=rule, threshold=0.4).candidates(batch, budget)
        assert chosen(search(objective, candidates, Effort()), batch) == [expected]


@pytest.mark.parametrize(
    ("loss", "slow"),
    [
        (subtopics.COVERAGE, lambda u: 1 - np.minimum(1, u).mean()),
        (subtopics.BALANCE, lambda u: 4 * np.minimum(1, u).var()),
        (subtopics.PRINTED_COVERAGE, lambda u: 1 - np.linalg.norm(u)),
        (subtopics.PRINTED_BALANCE, lambda u: np.square(u - u.mean()).sum()),
    ],
)
def test_subtopic_losses_follow_the_equations(loss, slow):
    documents = [d for d in tiny_documents(2, 40, extract=3) if all(map(content, d.sentences))]
    batch = batch_of(documents)
    topics = subtopics.subtopics_of(batch, batch.sentences.in_extract)._replace(loss=loss)
    scores = np.random.default_rng(0).normal(0, 0.05, len(batch.positions))
    objective, candidates = (
        build_objective(scores, subtopics=topics),
        Rules().candidates(batch, GOLD),
    )
    earned = marginal_gains(objective, candidates, search(objective, candidates, Effort()))
    for number, (document, summary) in enumerate(
        zip(documents, chosen(earned.picks, batch), strict=True)
    ):
        words = [set(content(sentence)) for sentence in document.sentences]
        covers = np.array(
            [[len(words[t] & s) / len(words[t]) for t in document.extract] for s in words]
        )
        own, size = scores[batch.sentences.offsets[number] :], len(document.extract)

        def value(summary, covers=covers, own=own):
            return own[summary].sum() + slow(covers[summary].sum(axis=0))

        assert summary == slow_search(value, [1] * len(words), size, size, Effort())
        assert earned.subtopic_losses[number] == pytest.approx(
            slow(covers[summary].sum(axis=0)), abs=1e-5
        )


def test_a_long_summary_of_plain_scores_is_still_their_exact_top():
    batch = batch_of([Document(sentences=[f"line {number}" for number in range(3000)])])
    scores = np.random.default_rng(0).random(3000)
    candidates = Rules().candidates(batch, Budget("sentences", 1000))
    picks = search(build_objective(scores), candidates, Effort(sweeps=1))
    assert picks.sentences.tolist() == np.argsort(-scores)[:1000].tolist()
