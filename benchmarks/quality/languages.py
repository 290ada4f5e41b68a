"""Other languages than English, with and without `language`.

One ROUGE scores every summary of a corpus: the one with that language's stems.
"""

import numpy as np

import structsum
from benchmarks.commands import header, row
from benchmarks.quality.scoring import (
    LEAD,
    SENTENCES,
    WORDS,
    AnyModel,
    Corpora,
    gain,
    loaded,
    rouge,
)
from structsum.selection.budget import Budget

LANGUAGES = {"dewiki": "de", "orangesum": "fr", "rusci": "ru", "vcsum": "zh", "jawikinews": "ja"}
COLUMNS = ("Test set", "Budget", "LEAD", "Model", "Over LEAD", "With `language`", "Difference")


def languages(corpora: Corpora) -> None:
    header(*COLUMNS)
    for corpus in LANGUAGES:
        for budget in _budgets(corpus):
            for name in ("general", "news"):
                _compare(corpora, corpus, budget, f"`{name}`", name, name)


def trained_in_language(corpora: Corpora) -> None:
    header(*COLUMNS)
    corpus = "rusci"  # small, and of a language that inflects a great deal
    without, with_language = (
        structsum.train(corpora.train(corpus), sentences=SENTENCES[corpus], language=language)
        for language in (None, LANGUAGES[corpus])
    )
    for budget in _budgets(corpus):
        _compare(corpora, corpus, budget, "its own", without, with_language)


def _budgets(corpus: str) -> list[dict[str, int]]:
    if corpus == "jawikinews":  # its references are headlines
        return [{"sentences": 1}]
    return [{"sentences": SENTENCES[corpus]}, {"words": WORDS[corpus]}]


def _compare(
    corpora: Corpora,
    corpus: str,
    budget: dict[str, int],
    name: str,
    without: AnyModel,
    with_language: AnyModel,
) -> None:
    documents, code = corpora.test(corpus), LANGUAGES[corpus]

    def scores(model: AnyModel, language: str | None = None) -> np.ndarray:
        summaries = loaded(model).summarize_many(documents, language=language, **budget)
        return rouge([each.text for each in summaries], documents, code)

    lead, before, after = scores(LEAD), scores(without), scores(with_language, code)
    means = " / ".join(f"{mean:.2f}" for mean in lead[:, :2].mean(axis=0))
    gains = gain(before, lead), gain(after, lead), gain(after, before)
    row(f"{corpus} ({code})", Budget.of(**budget), means, name, *gains)
