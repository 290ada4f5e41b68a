"""What summarizing gives: a summary, its sentences, and the reasons for them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from structsum.content.document import Document
from structsum.core.derived import derived
from structsum.core.folding import on_one_line
from structsum.core.printable import printable

OK, EMPTY_DOCUMENT, NOTHING_FITS = "ok", "empty_document", "nothing_fits"
RISKY = 0.5  # from this risk on, a flaw is likelier than not


@dataclass(frozen=True, init=False)
class Sentence:
    """A sentence of a document, word for word: `document.text[start:end] == text`.

    Attributes:
        index: Its place among the document's sentences, from 0.
        start: Where it starts in the document's text, in code points.
        end: Where it ends.
        text: The sentence as the document has it.
        score: What it added to the sentences that were chosen before it.
        rank: Its place in the order of choice, from 1.
        document: In a digest, its document's position among those given, from 0. `index`, `start`
            and `end` are then within that document. Otherwise it is None.
        section: The text of the nearest heading above it. This and the next three are None where
            they are not known.
        page: The page or slide that it starts on, from 1.
        speaker: Who said or wrote it.
        time: When it starts, in seconds from the start of a recording.

    Example:
        >>> import structsum
        >>> _, second = structsum.summarize("It rained. The river rose.", model="lead").sentences
        >>> second.index, second.start, second.end, second.text
        (1, 11, 26, 'The river rose.')
    """

    index: int
    start: int
    end: int
    text: str
    score: float
    rank: int
    document: int | None = None
    section: str | None = None
    page: int | None = None
    speaker: str | None = None
    time: float | None = None

    def __init__(
        self,
        index: int,
        start: int,
        end: int,
        text: str,
        score: float,
        rank: int,
        document: int | None = None,
        section: str | None = None,
        page: int | None = None,
        speaker: str | None = None,
        time: float | None = None,
    ) -> None:
        fields = vars(self)  # a frozen dataclass's own way to set them takes twice as long
        fields["index"], fields["start"], fields["end"] = index, start, end
        fields["text"], fields["score"], fields["rank"] = text, score, rank
        fields["document"], fields["section"], fields["page"] = document, section, page
        fields["speaker"], fields["time"] = speaker, time


@dataclass(frozen=True)
class Contribution:
    """A named part of a sentence's score."""

    name: str
    value: float


@dataclass(frozen=True)
class ExpectedWord:
    """A word, and the probability that a reference summary holds it."""

    word: str
    probability: float


@dataclass(frozen=True)
class Reasons:
    """Why the sentence at `index` was chosen. The contributions add up to its score."""

    index: int
    contributions: tuple[Contribution, ...]  # the largest in size first
    expected_words: tuple[ExpectedWord, ...]  # the likeliest that it was the first to bring
    document: int | None = None  # as in `Sentence`

    def to_dict(self) -> dict[str, Any]:
        return _given(self) | {
            "contributions": [dict(vars(each)) for each in self.contributions],
            "expected_words": [dict(vars(each)) for each in self.expected_words],
        }


@dataclass(frozen=True)
class Summary:
    """The sentences that were chosen from a document.

    Attributes:
        sentences: In document order. A digest keeps each document's sentences together.
        status: `ok`, `empty_document`, or `nothing_fits` when no sentence that may be chosen fits
            the budget.
        explanation: With `explain=True`, the reasons for each sentence.
        query_matched: Whether a word of the query was found, or None if there was no query. If it
            is False, this is the plain summary.
        risk: From 0 to 1, the chance that a reader finds a flaw in it. It says nothing of whether
            the summary has the document's main point.
        flaws: The likely ones, likeliest first, such as `unresolved_reference` or `not_prose`.

    Example:
        >>> import structsum
        >>> print(structsum.summarize("It rained. The river rose.", model="lead"))
        It rained.
        The river rose.
    """

    sentences: tuple[Sentence, ...]
    status: str = OK
    explanation: tuple[Reasons, ...] | None = None
    query_matched: bool | None = None
    risk: float = 1.0
    flaws: tuple[str, ...] = ()

    @derived
    def text(self) -> str:
        """One sentence a line, its white space folded. "Name: " opens each speaker's turn."""
        lines, speaker = [], None
        for sentence in self.sentences:
            opens_turn = sentence.speaker not in (None, speaker)
            speaker = sentence.speaker
            lines.append(f"{speaker}: " * opens_turn + on_one_line(sentence.text))
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """The summary as plain data, ready for `json.dumps`.

        Returns:
            The summary's own fields of a summary record: `status`, `summary` (the text),
            `sentences`, `risk`, `flaws`, `query_matched` if there was a query, and `explanation`
            if one was asked for.

        Example:
            >>> import structsum
            >>> structsum.summarize("It rained.", model="lead").to_dict()["summary"]
            'It rained.'
        """
        sentences = [_given(sentence) for sentence in self.sentences]
        record: dict[str, Any]
        record = {"status": self.status, "summary": self.text, "sentences": sentences}
        record |= {"risk": self.risk, "flaws": list(self.flaws)}
        if self.query_matched is not None:
            record["query_matched"] = self.query_matched
        if self.explanation is not None:
            record["explanation"] = [reasons.to_dict() for reasons in self.explanation]
        return record

    def _repr_html_(self) -> str:
        """The view in a notebook. Its classes keep MathJax from typesetting "$5 to $9"."""
        lines = (html.escape(printable(line)) for line in self.text.split("\n"))
        paragraphs = "".join(f'<p dir="auto">{line}</p>' for line in lines)
        body = paragraphs if self.sentences else f"<p><em>No summary: {self.status}</em></p>"
        if self.query_matched is False:
            body = f"<p><em>The query matches nothing, so this is the plain summary.</em></p>{body}"
        return f'<blockquote class="tex2jax_ignore mathjax_ignore">{body}</blockquote>'


def status_of(sentences: Sequence[Sentence], documents: Sequence[Document]) -> str:
    """The status of a summary that took these sentences from these documents."""
    if sentences:
        return OK
    return NOTHING_FITS if any(each.text.strip() for each in documents) else EMPTY_DOCUMENT


def _given(record: Sentence | Reasons) -> dict[str, Any]:
    """Its fields, but for those that are None."""
    return {name: value for name, value in vars(record).items() if value is not None}
