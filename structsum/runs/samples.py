"""The documents that a report shows, cut down so that a book takes no more room than an article."""

import heapq
from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from structsum.content.document import Document
from structsum.content.summary import Sentence, Summary
from structsum.evaluation.subjects import Group, Subject

_MOST_SENTENCES = 30
_MOST_REFERENCES = 3
_MOST_SOURCES = 30
_LONGEST_CONTEXT = 360
_LONGEST_TEXT = 2000

AnySubject = TypeVar("AnySubject", Document, Group)


class Passage(msgspec.Struct, frozen=True):
    """A stretch of text, with its middle left out if it is long."""

    head: str
    skipped: int = 0  # characters left out between the head and the tail
    tail: str = ""
    rank: int | None = None  # of a chosen sentence
    citation: int | None = None  # in a digest, its document's place among the `sources`, from 1
    speaker: str | None = None  # of a chosen sentence


class DigestSource(msgspec.Struct, frozen=True):
    """One of the documents behind a digest."""

    id: str
    source: str
    title: str | None


class Sample(msgspec.Struct, frozen=True):
    """A document as its chosen sentences and the text between them, with its references.

    A digest has its sentences alone, and its `sources`: those that it quotes come first.
    """

    sampling_key: str
    id: str
    source: str
    title: str | None
    passages: list[Passage]
    references: list[Passage]
    unshown: int  # chosen sentences past the last that is among the passages
    sources: list[DigestSource] = []
    unshown_sources: int = 0


def draw_samples(
    documents: Sequence[Document], summaries: Sequence[Summary], count: int
) -> list[Sample]:
    """The documents with the lowest keys, which are the same however the work is divided."""
    return [sample_of(*pair) for pair in _drawn(documents, summaries, count)]


def draw_digest_samples(
    groups: Sequence[Group], digests: Sequence[Summary], count: int
) -> list[Sample]:
    """`draw_samples` for digests."""
    return [_digest_sample(*pair) for pair in _drawn(groups, digests, count)]


def _drawn(
    subjects: Sequence[AnySubject], summaries: Sequence[Summary], count: int
) -> list[tuple[AnySubject, Summary]]:
    usable = (pair for pair in zip(subjects, summaries, strict=True) if pair[1].sentences)
    return heapq.nsmallest(count, usable, key=lambda pair: sampling_key(pair[0]))


def sampling_key(subject: Subject) -> str:
    """The hash that samples are drawn by."""
    return blake2b(f"{subject.id} {subject.source}".encode(), digest_size=8).hexdigest()


def sample_of(document: Document, summary: Summary) -> Sample:
    """A document and its summary, cut down for a page."""
    passages = []
    end = 0
    for sentence in summary.sentences[:_MOST_SENTENCES]:
        passages.append(_passage(document.text[end : sentence.start], _LONGEST_CONTEXT))
        passages.append(_chosen(sentence))
        end = sentence.end
    passages.append(_passage(document.text[end:], _LONGEST_CONTEXT))
    return _sample(document, summary, passages)


def _digest_sample(group: Group, digest: Summary) -> Sample:
    shown, documents = digest.sentences[:_MOST_SENTENCES], group.documents
    order = list(dict.fromkeys([*(each.document or 0 for each in shown), *range(len(documents))]))
    passages = [
        replace(_chosen(each), citation=order.index(each.document or 0) + 1) for each in shown
    ]
    sources = [
        DigestSource(each.id[:_LONGEST_CONTEXT], each.source, _label(each.title))
        for each in (documents[position] for position in order[:_MOST_SOURCES])
    ]
    return replace(
        _sample(group, digest, passages),
        sources=sources,
        unshown_sources=len(documents) - len(sources),
    )


def _sample(subject: Subject, summary: Summary, passages: list[Passage]) -> Sample:
    return Sample(
        sampling_key(subject),
        subject.id[:_LONGEST_CONTEXT],
        subject.source,
        _label(subject.title),
        passages,
        [_passage(text, _LONGEST_TEXT) for text in subject.summaries[:_MOST_REFERENCES]],
        len(summary.sentences[_MOST_SENTENCES:]),
    )


def _chosen(sentence: Sentence) -> Passage:
    passage = _passage(sentence.text, _LONGEST_TEXT)
    return replace(passage, rank=sentence.rank, speaker=_label(sentence.speaker))


def _label(text: str | None) -> str | None:
    return text and text[:_LONGEST_CONTEXT]


def _passage(text: str, longest: int) -> Passage:
    if len(text) <= longest:
        return Passage(text)
    head, tail = text[: longest // 3], text[-longest // 3 :]
    head, tail = head.rpartition(" ")[0] or head, tail.partition(" ")[2] or tail  # whole words
    return Passage(head, len(text) - len(head) - len(tail), tail)
