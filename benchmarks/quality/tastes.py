"""Learning from sentences that people picked, which is the papers' own setting."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

import structsum
from benchmarks.commands import header, row
from benchmarks.quality.scoring import LEAD, Corpora
from structsum import Document, Model, Summary
from structsum.corpus.demo import write_demo_corpus
from structsum.evaluation.extracts import extract_scores
from structsum.features.featurizer import featurize
from structsum.learning import extracts as learning
from structsum.methods import UNTRAINED
from structsum.selection.budget import Budget

ASPECTS = ("challenge", "approach", "outcome")  # of ACLSum; each stands for one user's taste
TASTES = {"ACLSum's aspects": ASPECTS} | {f"`{x}`": (x,) for x in ("aclsum", "bugs", "tweetsumm")}
RIVALS = tuple(f"{name}:features=rich" for name in ("lr", "crf", "svm-map"))
MOST_TRAINING, FEW_ARTICLES, DRAWS = 300, 200, 3


@cache
def picked(corpora: Corpora, taste: str, part: str) -> list[Document]:
    """The documents of one split that have an extract."""
    path = corpora.path(taste, part)
    if taste in ASPECTS:
        path = Path(write_demo_corpus(corpora.work / taste, aspect=taste)[part])
    return [each for each in structsum.read(path) if each.extract]


def f1(model: Model, documents: list[Document]) -> float:
    """The mean extract F1, in points, at each extract's own length."""
    summaries = model.summarize_many(documents, sentences="gold")
    return _f1(summaries, [each.extract for each in documents])


def _f1(summaries: Iterable[Summary], extracts: Sequence[Sequence[int]]) -> float:
    chosen = [[each.index for each in summary.sentences] for summary in summaries]
    return 100 * extract_scores(chosen, extracts)[:, 2].mean()


def extracts(corpora: Corpora) -> None:
    def score(method: str, taste: str) -> float:
        training, validation, test = (
            picked(corpora, taste, part) for part in ("train", "validation", "test")
        )
        if method == "lead":
            return f1(LEAD, test)
        return f1(structsum.train(training[:MOST_TRAINING], method, validation=validation), test)

    methods = ("lead", "indstr-svm", *RIVALS, "structsum")
    header("Extract F1", *(f"`{each}`" for each in methods), "Over the best rival")
    for name, tastes in TASTES.items():
        scores = {each: np.mean([score(each, taste) for taste in tastes]) for each in methods}
        ahead = scores["structsum"] - max(scores[each] for each in RIVALS)
        row(name, *(f"{each:.1f}" for each in scores.values()), f"{ahead:+.1f}")


def few_extracts(corpora: Corpora) -> None:
    header("The aspects", "`general`", "Afresh", '`init="general"`', "Over the better")
    for size in (10, 30):
        scores = []
        for taste in ASPECTS:
            pool, test = (picked(corpora, taste, part) for part in ("train", "test"))
            for seed in range(DRAWS):
                few = [pool[i] for i in np.random.default_rng(seed).permutation(len(pool))[:size]]
                trained = (structsum.train(few, init=init) for init in (None, "general"))
                scores.append([f1(each, test) for each in (structsum.load("general"), *trained)])
        general, afresh, tuned = means = np.mean(scores, axis=0)
        ahead = f"{tuned - max(general, afresh):+.1f}"
        row(f"{size} extracts", *(f"{each:.1f}" for each in means), ahead)


def derived_extracts(corpora: Corpora) -> None:
    """Li's method on written summaries, from which the extracts are derived."""
    test, size = corpora.test("cnn"), Budget.of(sentences=3)
    wanted = learning.derived_extracts(featurize(test, ()), size)
    training = corpora.train("cnn")[:FEW_ARTICLES]
    header(f"Trained on {len(training)} of `cnn`", "Extract F1")
    for method in ("random", "lead", "indstr-svm", "indstr-svm:features=li-all"):
        if method in UNTRAINED:
            model = structsum.load(method)
        else:
            model = structsum.train(training, method, sentences=size.amount)
        row(f"`{method}`", f"{_f1(model.summarize_many(test, sentences=size.amount), wanted):.1f}")
