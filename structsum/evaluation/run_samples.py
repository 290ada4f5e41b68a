"""The documents that a report shows, cut down so that a book takes no more room than an article."""

import heapq
from collections.abc import Sequence
from hashlib import blake2b

import msgspec

from structsum.core.document import Document
from structsum.core.summary import Summary

_MOST_SENTENCES = 30
_MOST_REFERENCES = 3
_LONGEST_CONTEXT = 360
_LONGEST_TEXT = 2000


class Passage(msgspec.Struct, frozen=True):
    """A chosen sentence, with its rank, or the text between two of them."""

    head: str
    skipped: int = 0  # characters left out between the head and the tail
    tail: str = ""
    rank: int | None = None


class Sample(msgspec.Struct, frozen=True):
    sampling_key: str
    id: str
    source: str
    title: str | None
    passages: list[Passage]
    references: list[Passage]


def draw_samples(
    documents: Sequence[Document], summaries: Sequence[Summary], count: int
) -> list[Sample]:
    """The documents with the lowest lots: a fair draw that any sharing-out of the work repeats."""
    usable = (pair for pair in zip(documents, summaries, strict=True) if pair[1].sentences)
    return [
        _sample(*pair) for pair in heapq.nsmallest(count, usable, key=lambda p: _sampling_key(p[0]))
    ]


def _sampling_key(document: Document) -> str:
    return blake2b(f"{document.id} {document.source}".encode(), digest_size=8).hexdigest()


def _sample(document: Document, summary: Summary) -> Sample:
    passages = []
    end = 0
    for sentence in summary.sentences[:_MOST_SENTENCES]:
        passages.append(_passage(document.text[end : sentence.start], _LONGEST_CONTEXT))
        passages.append(_passage(sentence.text, _LONGEST_TEXT, sentence.rank))
        end = sentence.end
    passages.append(_passage(document.text[end:], _LONGEST_CONTEXT))
    return Sample(
        _sampling_key(document),
        document.id[:_LONGEST_CONTEXT],
        document.source,
        document.title and document.title[:_LONGEST_CONTEXT],
        passages,
        [_passage(text, _LONGEST_TEXT) for text in document.summaries[:_MOST_REFERENCES]],
    )


def _passage(text: str, longest: int, rank: int | None = None) -> Passage:
    if len(text) <= longest:
        return Passage(text, rank=rank)
    head, tail = text[: longest // 3], text[-longest // 3 :]
    head, tail = head.rpartition(" ")[0] or head, tail.partition(" ")[2] or tail  # whole words
    return Passage(head, len(text) - len(head) - len(tail), tail, rank)
