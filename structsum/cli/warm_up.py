"""Each kind of work that a user can ask for, on made-up documents, so that its kernels compile.

numba compiles a kernel for the types of its arguments, and only a real call tells those.
"""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from structsum import api
from structsum.content.document import Document
from structsum.core.optional import is_installed
from structsum.evaluation.rouge import rouge
from structsum.methods import METHODS, UNTRAINED
from structsum.methods.structsum import PENALTIES
from structsum.reports.model_text import model_lines
from structsum.scoring.chain import CHAIN_SHAPE, posterior_log_odds

_BUDGETS: tuple[dict[str, Any], ...] = (
    {"sentences": 2},
    {"words": 30},
    {"characters": 200},
    {"ratio": 0.3},
)
_QUERY = "Who closed the bridge?"
# Markup, a dateline, quotes, a citation, a combining accent and a ligature each have their kernels.
_ODD_TEXT = (
    "# Floods\n\nDENBY, England (Wire) -- The river rose [1]. “The cafe\u0301 \ufb02ooded,” "
    "Dr. Lee said.\n\n- Crews closed\nthe bridge.\n- 河水上涨。\n\n" + "and on " * 2000
)
_TRANSCRIPT = "Ann: Hello, Ben.\nBen: The bridge is closed today.\nAnn: Then we take the ferry."
_SUBJECTS = ("The mayor", "A farmer", "Police", "The council", "Engineers", "Her neighbour")
_VERBS = ("closed", "mended", "visited", "painted", "measured", "sold")
_OBJECTS = ("the bridge", "a pump", "the old school", "two boats", "the harbour", "a barn")


def warm_ups() -> dict[str, Callable[[], None]]:
    """By name, those that this installation can do."""
    found = {"summaries, queries and digests": _summarize, "ROUGE": _score}
    if is_installed("pyarrow"):
        found["stored features"] = _summarize_stored
    if all(map(is_installed, api.TRAINING_MODULES)):
        found["training"] = _train
    return found


def _summarize() -> None:
    texts: list[str | Document] = [_ODD_TEXT, _TRANSCRIPT, "", *_documents(2)]
    for name in api.BUILT_IN:
        model = api.load(name)
        own = [{}, {"sentences": "auto"}] if model.content.expects_reference else []
        for budget in (*_BUDGETS, *own):
            for asked in ({}, {"query": _QUERY}, {"explain": True}):
                settings: dict[str, Any] = budget | asked
                list(model.summarize_many(texts, **settings))
                model.digest(texts, **settings)
        for text in texts:
            api.summarize(text, model=model, sentences=2, title="Floods")
            model.summarize(text, sentences=2, language="ja")  # which needs no stemmer
            model.score(text)
    general = api.load(api.DEFAULT_MODEL)
    list(model_lines(general))
    # No built-in model has penalties or a chain, but a file may, where nothing can be trained.
    PENALTIES.of(general.featurized(list(_documents(2))))
    posterior_log_odds(np.zeros(2), np.array([0, 2]), np.zeros(CHAIN_SHAPE))


def _score() -> None:
    for language in (None, "ja"):
        for split in (False, True):
            rouge(
                candidate=_QUERY, references=[_ODD_TEXT], split_summaries=split, language=language
            )


def _summarize_stored() -> None:
    from structsum.features.arrow import batch_from, to_table
    from structsum.model.summarizing import summarize_batch

    documents = list(_documents(2))
    for model in map(api.load, api.BUNDLED):
        batch = batch_from(to_table(documents, model.featurized(documents)), model.families)
        summarize_batch(model.content, documents, batch, model.budget, True)


def _train() -> None:
    documents, held_out = list(_documents(24)), list(_documents(4))
    models = [
        api.train(documents, labels="summaries", validation=held_out, words=30),
        api.train(documents, labels="summaries", validation=held_out, init=api.DEFAULT_MODEL),
        api.train(documents, "structsum:context=on", labels="summaries", validation=held_out),
        api.train(documents, labels="extract", validation=held_out, init=api.DEFAULT_MODEL),
    ]
    for name, method in METHODS.items():
        if name not in UNTRAINED:
            at_once = f"{name}:c=1" if "c" in method.SETTINGS else name  # no search for c
            models.append(api.train(documents, at_once, labels="extract", validation=held_out))
    for model in models:
        model.summarize(documents[0], sentences=2, explain=True)
        model.digest(documents, words=30)


def _documents(count: int) -> Iterator[Document]:
    """The reference is the long sentence that they open with, so every method learns something."""
    chance = random.Random(count)
    for number in range(count):
        clauses = [" ".join(map(chance.choice, (_SUBJECTS, _VERBS, _OBJECTS))) for _ in range(7)]
        lines = [f"{clauses[0]} after the flood of day {number}.", *map("{}.".format, clauses[1:])]
        query = _QUERY if number % 2 else None
        yield Document(sentences=lines, summaries=lines[0], extract=[0], query=query)
