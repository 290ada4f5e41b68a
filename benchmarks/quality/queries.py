"""Answers to queries and digests of many documents, each beside the obvious alternatives."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np

import structsum
from benchmarks.commands import header, row
from benchmarks.quality.scoring import LEAD, Corpora, gain, rouge, scores
from structsum import Model
from structsum.scoring.query import bm25
from structsum.scoring.scorers import FixedScorer

WORDS = 70


def queries(corpora: Corpora) -> None:
    asked = list(structsum.read(corpora.path("qmsum", "test"), query_field="query"))
    # A weight this small leaves BM25's ranking as it is.
    alone = Model(replace(LEAD.content, scorer=FixedScorer(bm25), query_weight=1e-12))
    rivals = {
        "without the query": scores("general", corpora.test("qmsum"), words=WORDS),
        "BM25 alone": scores(alone, asked, words=WORDS),
    }
    _compare("`qmsum`: `general` with the query", scores("general", asked, words=WORDS), rivals)


def digests(corpora: Corpora) -> None:
    model, theme = structsum.load("general"), attrgetter("theme")
    groups = [list(group) for _, group in groupby(sorted(corpora.test("neus"), key=theme), theme)]
    firsts = [group[0] for group in groups]  # all of a group have the same reference
    joined = [
        replace(group[0], text="\n\n".join(each.text for each in group), title=None)
        for group in groups
    ]
    rivals = {
        "the first document's lead": scores(LEAD, firsts, words=WORDS),
        "a summary of the joined texts": scores(model, joined, words=WORDS),
    }
    ours = rouge([model.digest(group, words=WORDS).text for group in groups], firsts)
    _compare("`neus`: a digest by `general`", ours, rivals)


def _compare(name: str, ours: np.ndarray, rivals: dict[str, np.ndarray]) -> None:
    header(f"{name}, at {WORDS} words", "Ours", "Theirs", "Gain ± 95%", "Words: ours / theirs")
    for rival, theirs in rivals.items():
        means = ours.mean(axis=0), theirs.mean(axis=0)
        both = (f"{rouge1:.2f} / {rouge2:.2f}" for rouge1, rouge2, _ in means)
        row(f"Over {rival}", *both, gain(ours, theirs), f"{means[0][2]:.0f} / {means[1][2]:.0f}")
