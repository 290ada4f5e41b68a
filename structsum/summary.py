"""What summarizing gives."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

OK, EMPTY_DOCUMENT, NOTHING_FITS = "ok", "empty_document", "nothing_fits"


@dataclass(frozen=True)
class Sentence:
    """A sentence of a document: `document.text[start:end] == text`."""

    index: int
    start: int
    end: int
    text: str
    score: float  # what it added to the sentences chosen before it
    rank: int  # in order of choice, from 1


@dataclass(frozen=True)
class Contribution:
    name: str
    value: float


@dataclass(frozen=True)
class ExpectedWord:
    word: str
    probability: float  # that a reference summary holds it


@dataclass(frozen=True)
class Reasons:
    """Why the sentence at `index` was chosen. The contributions add up to its score."""

    index: int
    contributions: tuple[Contribution, ...]  # the largest in size first
    expected_words: tuple[ExpectedWord, ...]  # the likeliest that it was the first to bring


@dataclass(frozen=True)
class Summary:
    """The chosen sentences in document order. `explanation`, if asked for, has one entry each."""

    sentences: tuple[Sentence, ...]
    status: str = OK
    explanation: tuple[Reasons, ...] | None = None

    @cached_property
    def text(self) -> str:
        """One sentence a line, its inner white space folded."""
        return "\n".join(" ".join(sentence.text.split()) for sentence in self.sentences)

    def __str__(self) -> str:
        return self.text

    def to_record(self) -> dict[str, Any]:
        """The summary's own fields of a summary record."""
        sentences = [dict(vars(sentence)) for sentence in self.sentences]
        record = {"status": self.status, "summary": self.text, "sentences": sentences}
        if self.explanation is not None:
            record["explanation"] = [asdict(reasons) for reasons in self.explanation]
        return record
