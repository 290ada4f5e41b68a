"""The library's entry points: summarize one text, load a model, and train in this process."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from structsum.content.document import Document, as_document
from structsum.content.summary import Summary
from structsum.core.errors import StructsumError, UsageError
from structsum.core.optional import require
from structsum.core.printable import printable
from structsum.learning.config import TrainingConfig
from structsum.methods import DEFAULT_METHOD, UNTRAINED, parse_method, untrained_model
from structsum.model import file
from structsum.model.model import Model
from structsum.selection.budget import Budget
from structsum.storage import files
from structsum.text.languages import checked_language

COMPARED = ("general", "news", "science")  # with every training; the large ones would slow each
BUNDLED = (*COMPARED, "general-large", "news-large")
DEFAULT_MODEL = "general"
BUILT_IN = BUNDLED + UNTRAINED
BUNDLED_FOLDER = Path(file.__file__).with_name("pretrained")
TRAINING_MODULES = ("cvxpy", "sklearn", "pycrfsuite")


def summarize(
    text: str | Document,
    *,
    model: str | os.PathLike[str] | Model = DEFAULT_MODEL,
    title: str | None = None,
    query: str | None = None,
    sentences: int | str | None = None,
    words: int | None = None,
    characters: int | None = None,
    ratio: float | None = None,
    explain: bool = False,
    language: str | None = None,
) -> Summary:
    """Choose the best sentences of a text. Give one budget, or none for the model's own.

    Args:
        text: A text, or a `Document`.
        model: A model, or a name or path for `load`.
        title: The text's title, in place of a `Document`'s own.
        query: A question or some keywords to answer, in place of a `Document`'s own.
        sentences: At most this many sentences, or `"auto"` for as many as give the best expected
            ROUGE.
        words: At most this many words.
        characters: At most this many code points.
        ratio: At most this share of the text's words.
        explain: Whether to give the reasons for each sentence.
        language: The ISO 639-1 code of the language whose stems and stop words to use. By default
            it is the model's own. A model trained with one takes no other.

    Returns:
        The chosen sentences, word for word and in document order.

    Raises:
        StructsumError: `text` is no text, the budget or the language is wrong, or the model cannot
            be loaded.

    Example:
        >>> summarize("The river rose. Crews closed the bridge.", sentences=2).text
        'The river rose.\\nCrews closed the bridge.'
    """
    document = as_document(text)
    return (model if isinstance(model, Model) else load(model)).summarize(
        document if title is None else replace(document, title=title),
        query=query,
        sentences=sentences,
        words=words,
        characters=characters,
        ratio=ratio,
        explain=explain,
        language=language,
    )


def load(model: str | os.PathLike[str]) -> Model:
    """Get a model. A file is read again only when it has changed.

    Args:
        model: A built-in name, or a model file's path or URL. Write `./news` for a file of that
            name.

    Returns:
        The model.

    Raises:
        StructsumError: There is no such model, or the file is damaged or from a later release.

    Example:
        >>> load("lead").summarize("It rained. The river rose.", sentences=1).text
        'It rained.'
    """
    if not isinstance(model, str | os.PathLike):
        raise UsageError(f"a model is a name or a path, not {type(model).__name__}")
    if model in BUILT_IN:
        return _built_in(model)
    if (stamp := files.stamp_of(model)) is None:
        names = ", ".join(BUILT_IN)
        raise StructsumError(
            printable(f"there is no model {model}: give a model file, or one of {names}")
        )
    return _read(os.fspath(model), stamp)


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
    init: str | os.PathLike[str] | Model | None = None,
    language: str | None = None,
) -> Model:
    """Learn a model from references, in this process. It equals that of `structsum train`.

    Args:
        documents: Documents with `summaries` or an `extract`. Others are left out, with a warning.
        method: A method's name, with any settings, such as `"lr:features=rich"`.
        sentences: The budget, which the model keeps; or else `words`, `characters` or `ratio`.
            By default it is the references' median number of sentences.
        labels: `"extract"` or `"summaries"`. By default it is `"extract"`, if any document has one.
        validation: Documents to choose c on and to score the model on. By default a tenth of
            `documents` is held out for that, and then trained on.
        seed: Of the samples that training draws.
        init: A model of the default method to fine-tune, or a name or path for `load`.
        language: The ISO 639-1 code of the language whose stems and stop words to use. The model
            keeps it. By default it is that of `init`, or else English.

    Returns:
        The trained model.

    Raises:
        StructsumError: No document has a reference, a setting is wrong, or nothing can be learned.

    Example:
        >>> lines = ["It rained all week.", "The river flooded the town.", "The shops were shut."]
        >>> model = train([Document(sentences=lines, extract=[1])], sentences=1)
        >>> model.summarize(" ".join(lines)).text
        'The river flooded the town.'
    """
    require("training", *TRAINING_MODULES)
    from structsum.learning.shard import LocalCorpus
    from structsum.learning.training import train_corpus

    budget = Budget.of(sentences, words, characters, ratio)
    config = training_config(method, budget, labels, seed, init, language)
    families, language = config.families, config.language
    held_out = None if validation is None else LocalCorpus.of(validation, families, language)
    return train_corpus(LocalCorpus.of(documents, families, language), config, held_out)


def training_config(
    method: str,
    budget: Budget | None,
    labels: str | None,
    seed: int,
    init: str | os.PathLike[str] | Model | None,
    language: str | None = None,
) -> TrainingConfig:
    """A training whose result is scored beside the quick bundled models, and beside `init`."""
    others = {name: load(name) for name in COMPARED}
    start = init if isinstance(init, Model | None) else load(init)
    if start and all(start.model_id != each.model_id for each in others.values()):
        others[f"the init model {start.model_id}"] = start
    language = start.in_language(language).language if start else checked_language(language)
    return TrainingConfig(parse_method(method), budget, labels, seed, start, others, language)


def model_from(data: bytes, name: str) -> Model:
    """The model in a file's content. Errors call the file `name`."""
    return Model(file.from_bytes(data, name, lambda method: parse_method(method).spec))


@cache
def _built_in(name: str) -> Model:
    if name in UNTRAINED:
        return untrained_model(name)
    return model_from((BUNDLED_FOLDER / f"{name}.model").read_bytes(), name)


@lru_cache(maxsize=8)
def _read(path: str, stamp: str) -> Model:
    """`stamp` is part of the key, so a file that has changed is read again."""
    with files.open_file(path) as opened:
        return model_from(opened.read(file.LARGEST_MODEL), path)
