"""A model as its users see it, and where to get one."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

from structsum import model_file
from structsum.baselines.untrained import UntrainedScorer
from structsum.corpus.document import Document
from structsum.errors import StructsumError, UsageError
from structsum.features.featurizer import featurize, in_batches
from structsum.features.sets import THEME_FAMILY
from structsum.methods import METHODS, parse_method
from structsum.model_file import Parts, Record
from structsum.printable import printable
from structsum.selection.budget import Budget
from structsum.storage import files
from structsum.summarizing import score_batch, summarize_batch
from structsum.summary import Sentence, Summary

BUNDLED = ("news", "science")
UNTRAINED = tuple(name for name in METHODS if not parse_method(name).trained)


class Model:
    """Get one from `structsum.load` or `structsum.train`.

    A budget is one of `sentences`, `words`, `characters` and `ratio` (of the document's words).
    With none, the model's own applies.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.method: str = str(parts.method)
        self.families = parts.method.families
        self.budget, self.labels = parts.budget, parts.labels
        self.record: Record = parts.record

    @cached_property
    def model_id(self) -> str:
        return model_file.digest(self.parts)

    def __repr__(self) -> str:
        return f"<structsum.Model {self.method} {self.model_id}>"

    def summarize(
        self,
        document: str | Document,
        *,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
        explain: bool = False,
    ) -> Summary:
        budget = Budget.of(sentences, words, characters, ratio) or self.budget
        return next(self._summarize([document], budget, explain))

    def summarize_many(
        self,
        documents: Iterable[str | Document],
        *,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
        explain: bool = False,
    ) -> Iterator[Summary]:
        """One summary for each document, in order and lazily. Much faster than one at a time."""
        budget = Budget.of(sentences, words, characters, ratio) or self.budget
        return self._summarize(documents, budget, explain)

    def score(self, document: str | Document) -> tuple[Sentence, ...]:
        """Every sentence in document order, scored as if taken alone, and ranked by that."""
        documents = list(as_documents([document]))
        batch = featurize(documents, self.families)
        return score_batch(self, documents, batch, self.budget)[0].sentences

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_bytes(path, model_file.to_bytes(self.parts))

    def _summarize(
        self, documents: Iterable[str | Document], budget: Budget, explain: bool
    ) -> Iterator[Summary]:
        return chain.from_iterable(
            summarize_batch(self, some, featurize(some, self.families), budget, explain)
            for some in batches_for(self.families, as_documents(documents))
        )


def load(model: str | os.PathLike[str]) -> Model:
    """A model file, by path or URL, or a built-in name. Write `./news` for a file of that name."""
    if not isinstance(model, str | os.PathLike):
        raise UsageError(f"a model is a name or a path, not {type(model).__name__}")
    if model in BUNDLED + UNTRAINED:
        return _built_in(model)
    if not files.exists(model):
        names = ", ".join(BUNDLED + UNTRAINED)
        raise StructsumError(
            printable(f"there is no model {model}: give a model file, or one of {names}")
        )
    return _read(model)


def as_documents(documents: Iterable[str | Document]) -> Iterator[Document]:
    if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
        kind = type(documents).__name__
        raise UsageError(
            f"expected several documents, not one {kind}: put a text in a list, "
            "or give a path to structsum.read"
        )
    return map(_as_document, documents)


def _as_document(given: str | Document) -> Document:
    if isinstance(given, Mapping):
        raise UsageError("a document is a string or a Document; make one with Document(**record)")
    return given if isinstance(given, Document) else Document(given)


def batches_for(families: Iterable[str], documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batches to featurize. Documents that are related by their themes must all be in one."""
    if THEME_FAMILY in families:
        yield from filter(None, [list(documents)])
    else:
        yield from in_batches(documents)


@cache
def _built_in(name: str) -> Model:
    if name in UNTRAINED:
        return Model(Parts(parse_method(name), UntrainedScorer(name)))
    return _read(Path(__file__).with_name("pretrained") / f"{name}.model")


def _read(path: str | os.PathLike[str]) -> Model:
    with files.open_file(path) as file:
        return Model(model_file.from_bytes(file.read(model_file.LARGEST_MODEL), os.fspath(path)))
