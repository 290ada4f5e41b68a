"""A model as its users see it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from structsum.content.document import Document, as_document, as_documents, with_query
from structsum.content.summary import Sentence, Summary
from structsum.core.errors import UsageError
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.model import file
from structsum.model.content import ModelContent
from structsum.model.digesting import digest_batch
from structsum.model.summarizing import score_batch, summarize_batch
from structsum.model.thread_lock import lock_for
from structsum.selection.budget import AUTO, GOLD, Budget
from structsum.selection.selector import NEEDS_EXPECTED_REFERENCE
from structsum.storage import files
from structsum.text.languages import ENGLISH, checked_language


class Model:
    """A summarizer. Get one from `structsum.load` or `structsum.train`.

    Attributes:
        method: The method's name, with the settings that differ from its defaults.
        language: The code of the language that it was trained with, or `"en"` if with none.

    Example:
        >>> import structsum
        >>> structsum.load("news").method
        'structsum'
    """

    def __init__(self, content: ModelContent) -> None:
        self.content = content
        self.method = content.method.name
        self.families, self.language = content.method.families, content.language
        self.budget, self.labels, self.record = content.budget, content.labels, content.record

    @cached_property
    def model_id(self) -> str:
        """A digest of all that the model's file holds. Every summary record names it."""
        return file.digest(self.content)

    def __repr__(self) -> str:
        return f"<structsum.Model {self.method} {self.model_id}>"

    def summarize(
        self,
        document: str | Document,
        *,
        query: str | None = None,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
        explain: bool = False,
        language: str | None = None,
    ) -> Summary:
        """Choose the best sentences of one document. Give one budget, or none for the model's own.

        Args:
            document: A text, or a `Document`.
            query: A question or some keywords to answer, in place of a `Document`'s own. If it
                matches nothing, the result is the plain summary, and its `query_matched` is False.
            sentences: At most this many sentences. `"auto"` is as many as give the best expected
                ROUGE, and `"gold"` is the size of the document's `extract`.
            words: At most this many words.
            characters: At most this many code points.
            ratio: At most this share of the document's words.
            explain: Whether to give the reasons for each sentence.
            language: The ISO 639-1 code of the language whose stems and stop words to use. By
                default it is the model's own. A model trained with one takes no other.

        Returns:
            The chosen sentences, word for word and in document order.

        Raises:
            StructsumError: The document is no text, or the budget or the language is wrong.

        Example:
            >>> import structsum
            >>> structsum.load("lead").summarize("It rained. The river rose.", words=3).text
            'It rained.'
        """
        budget = self.budget_for(Budget.of(sentences, words, characters, ratio))
        [asked] = with_query(query, [as_document(document)])
        with lock_for(asked.text):
            return next(self.in_language(language).summaries_at(budget, [asked], explain))

    def summarize_many(
        self,
        documents: Iterable[str | Document],
        *,
        query: str | None = None,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
        explain: bool = False,
        language: str | None = None,
    ) -> Iterator[Summary]:
        """Summarize documents in batches, which is several times faster than one at a time.

        Args:
            documents: Texts or `Document`s, such as a list, a generator or a table's column.
            query: What to ask of them all, in place of each `Document`'s own.
            sentences: As in `summarize`, and so are `words`, `characters`, `ratio`, `explain` and
                `language`.

        Returns:
            One summary for each document, in order and lazily.

        Raises:
            StructsumError: `documents` is one text or a whole table, or the budget or the language
                is wrong. A null or anything else that is no text raises when it is reached, with
                its position.

        Example:
            >>> import structsum
            >>> texts = ["It rained. The river rose.", "Crews came. They left."]
            >>> [each.text for each in structsum.load("lead").summarize_many(texts, sentences=1)]
            ['It rained.', 'Crews came.']
        """
        budget = self.budget_for(Budget.of(sentences, words, characters, ratio))
        asked = with_query(query, as_documents(documents))
        return self.in_language(language).summaries_at(budget, asked, explain)

    def digest(
        self,
        documents: Iterable[str | Document],
        *,
        query: str | None = None,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
        explain: bool = False,
        language: str | None = None,
    ) -> Summary:
        """Write one summary of many documents, with no fact twice.

        What several documents say counts most, and copies of one story count once. The choice does
        not depend on the order of the documents.

        Args:
            documents: Texts or `Document`s on one subject.
            query: What to ask of them all, in place of the `Document`s' own queries together.
            sentences: As in `summarize`, and so are `words`, `characters`, `explain` and
                `language`.
            ratio: At most this share of all the documents' words.

        Returns:
            The chosen sentences, word for word. Each one's `document` is its position in
            `documents`.

        Raises:
            StructsumError: One of the documents is no text, or the budget or the language is wrong.

        Example:
            >>> import structsum
            >>> texts = ["The river rose.", "The river rose.", "Crews came at once."]
            >>> [each.document for each in structsum.load("lead").digest(texts).sentences]
            [2, 0]
        """
        budget = self.digest_budget(Budget.of(sentences, words, characters, ratio))
        group = list(with_query(query, list(as_documents(documents)) or [Document("")]))
        return self.in_language(language).digest_at(budget, group, explain)

    def score(
        self, document: str | Document, *, language: str | None = None
    ) -> tuple[Sentence, ...]:
        """Score every sentence as if it were the first choice. A `Document`'s query counts.

        Args:
            document: A text, or a `Document`.
            language: As in `summarize`.

        Returns:
            All its sentences in document order, ranked by that score. Scores compare only within
            one document and model.

        Raises:
            StructsumError: The document is no text, or the language is wrong.

        Example:
            >>> import structsum
            >>> [each.rank for each in structsum.load("lead").score("It rained. The river rose.")]
            [1, 2]
        """
        documents, model = [as_document(document)], self.in_language(language)
        [scored] = score_batch(model.content, documents, model.featurized(documents), self.budget)
        return scored.sentences

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, replacing any earlier file in one step.

        Args:
            path: A path, or an object store's URL.

        Raises:
            StructsumError: The file cannot be written.

        Example:
            >>> import structsum
            >>> structsum.load("news").save("copy.model")
            >>> structsum.load("copy.model").model_id == structsum.load("news").model_id
            True
        """
        files.write_bytes(path, file.to_bytes(self.content))

    def budget_for(self, asked: Budget | None) -> Budget:
        """The budget that was asked for, if this model can keep to it, or else its own."""
        if asked == AUTO and not self.content.expects_reference:
            raise UsageError(f"{self.method} has no expected reference: {NEEDS_EXPECTED_REFERENCE}")
        return asked or self.budget

    def in_language(self, language: str | None) -> "Model":
        """This model, or its weights with the stems and stop words of the language asked for.

        One that was trained with no language, as the bundled ones were, takes any. Records name
        this model's `model_id`, and not the result's.
        """
        if language is None or checked_language(language) == self.language:
            return self
        if self.language != ENGLISH:
            raise UsageError(
                f"the model {self.model_id} was trained with the language {self.language}, and"
                f" cannot be used with {language}"
            )
        return Model(replace(self.content, language=language))

    def featurized(self, documents: Sequence[Document]) -> Batch:
        """The documents with this model's features, in its language."""
        return featurize(documents, self.families, self.language)

    def digest_budget(self, asked: Budget | None) -> Budget:
        """`budget_for`, for digests."""
        if (budget := self.budget_for(asked)) == GOLD:
            raise UsageError("a digest has no extract to take the length of: give it a budget")
        return budget

    def digest_at(self, budget: Budget, group: Sequence[Document], explain: bool) -> Summary:
        """`digest`, for a caller that has checked the budget and the documents."""
        batches = batches_for(self.families, group)
        batch = Batch.join([self.featurized(some).without_caches() for some in batches])
        one_group = np.array([0, len(group)])
        [digest] = digest_batch(self.content, group, batch, one_group, budget, explain)
        return digest

    def summaries_at(
        self, budget: Budget, documents: Iterable[Document], explain: bool
    ) -> Iterator[Summary]:
        """`summarize_many`, for a caller that has checked the budget and the documents."""
        return chain.from_iterable(
            summarize_batch(self.content, some, self.featurized(some), budget, explain)
            for some in batches_for(self.families, documents)
        )
