"""Documents as the review page shows them, and as it hands them on to training.

Training must see what `predict` will. So `sentences` are the splitter's own, character for
character and with the headings among them, and the title, theme and query go along. Blocks and
speakers are only shown: no feature depends on them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from structsum.content.document import Document
from structsum.content.summary import Summary
from structsum.core.blocks import HEADING, QUOTABLE_KINDS
from structsum.core.folding import folded
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for
from structsum.model.model import Model
from structsum.model.summarizing import summarize_batch
from structsum.selection.budget import Budget

_LONGEST_ASIDE = 200  # characters: enough to see what a table or a quoted message is
_SURROGATE = re.compile("[\ud800-\udfff]")


class ReviewBlock(msgspec.Struct, frozen=True, omit_defaults=True):
    """A block, which holds the document's `sentences[first:stop]`."""

    kind: str
    first: int
    stop: int
    level: int | None = None
    speaker: str | None = None
    aside: str | None = None  # the opening of a block that gives no sentences, such as a caption


class ReviewRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A line of extracts.jsonl, but for the `extract`, which only the person can add."""

    id: str
    sentences: list[str]
    title: str | None = None
    theme: str | None = None
    query: str | None = None


class ReviewDocument(msgspec.Struct, frozen=True):
    """What the page's script knows of one document."""

    record: ReviewRecord
    source: str
    blocks: list[ReviewBlock]
    words: list[int]  # of each sentence, as a budget counts them
    markable: list[int]  # the sentences that may be marked
    suggested: list[int]  # the model's picks


def review_documents(
    documents: Sequence[Document], model: Model, budget: Budget
) -> list[ReviewDocument]:
    """Split and summarize the documents.

    Args:
        documents: The sample.
        model: Whose picks are suggested.
        budget: One that the model can keep to.
    """
    found = []
    for some in batches_for(model.families, documents):
        batch = model.featurized(some)
        summaries = summarize_batch(model.content, some, batch, budget)
        found += [_document(some[row], batch, row, each) for row, each in enumerate(summaries)]
    return found


def _document(document: Document, batch: Batch, row: int, summary: Summary) -> ReviewDocument:
    own = slice(*batch.sentences.offsets[row : row + 2])
    spans = zip(batch.sentences.starts[own], batch.sentences.ends[own], strict=True)
    labels = document.title, document.theme, document.query
    record = ReviewRecord(
        _encodable(document.id),
        [_encodable(document.text[start:end]) for start, end in spans],
        *(label and _encodable(label) for label in labels),
    )
    blocks, words = list(_blocks(document, batch, row)), batch.sentences.words[own].tolist()
    suggested = [sentence.index for sentence in summary.sentences]
    markable = sorted({*_choosable(blocks, words), *suggested})
    return ReviewDocument(record, document.source, blocks, words, markable, suggested)


def _blocks(document: Document, batch: Batch, row: int) -> Iterator[ReviewBlock]:
    own = slice(*batch.blocks.offsets[row : row + 2])
    bounds = pairwise([0, *batch.blocks.sizes[own].cumsum().tolist()])
    for block, (first, stop) in zip(batch.blocks.rows(own), bounds, strict=True):
        if first < stop:
            yield ReviewBlock(block.kind, first, stop, block.level, block.speaker)
        elif block.kind not in QUOTABLE_KINDS:
            text = folded(document.text[block.start : block.end])
            if text and text != document.title:
                aside = text[:_LONGEST_ASIDE] + "…" * (len(text) > _LONGEST_ASIDE)
                yield ReviewBlock(block.kind, first, stop, aside=aside)


def _choosable(blocks: Sequence[ReviewBlock], words: Sequence[int]) -> list[int]:
    """A model takes a heading only if there is nothing else, so marking one would teach nothing."""
    worded = [index for index, count in enumerate(words) if count]
    headings = {i for each in blocks if each.kind == HEADING for i in range(each.first, each.stop)}
    return [index for index in worded if index not in headings] or worded


def _encodable(text: str) -> str:
    """A lone surrogate has no form in UTF-8, and training would reject its whole record."""
    return _SURROGATE.sub("\ufffd", text)
