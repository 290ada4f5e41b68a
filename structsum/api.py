"""The library's two shortcuts: summarize one text, and train in this process."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from structsum.corpus.document import Document
from structsum.features.featurizer import featurize
from structsum.methods import DEFAULT_METHOD, parse_method
from structsum.model import Model, as_documents, batches_for, load
from structsum.selection.budget import Budget
from structsum.summary import Summary

if TYPE_CHECKING:
    from structsum.learning.shard import LocalCorpus


def summarize(
    text: str,
    *,
    model: str | os.PathLike[str] | Model = "news",
    title: str | None = None,
    sentences: int | None = None,
    words: int | None = None,
    characters: int | None = None,
    ratio: float | None = None,
    explain: bool = False,
) -> Summary:
    """The best sentences of a text, word for word. With no budget, the model's own applies."""
    return (model if isinstance(model, Model) else load(model)).summarize(
        Document(text, title=title),
        sentences=sentences,
        words=words,
        characters=characters,
        ratio=ratio,
        explain=explain,
    )


def train(
    documents: Iterable[Document],
    method: str = DEFAULT_METHOD,
    *,
    sentences: int | str | None = None,
    words: int | None = None,
    characters: int | None = None,
    ratio: float | None = None,
    labels: str | None = None,
    validation: Iterable[Document] | None = None,
    seed: int = 0,
) -> Model:
    """Learn from documents with `summaries` or an `extract`.

    A tenth of them, or else `validation`, is held out to choose c and to score the model.
    """
    from structsum.learning.recipe import Recipe
    from structsum.learning.training import train_corpus

    recipe = Recipe(
        parse_method(method), Budget.of(sentences, words, characters, ratio), labels, seed
    )
    families = recipe.method.families
    held_out = None if validation is None else local_corpus(validation, families)
    return train_corpus(local_corpus(documents, families), recipe, held_out)


def local_corpus(documents: Iterable[Document], families: tuple[str, ...]) -> "LocalCorpus":
    from structsum.learning.shard import LocalCorpus

    return LocalCorpus(
        featurize(some, families) for some in batches_for(families, as_documents(documents))
    )
