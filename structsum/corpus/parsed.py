"""What every reader of documents gives, and how its passages become a text with blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from structsum.core.blocks import PARAGRAPH, Block, Notes

_BETWEEN_BLOCKS = "\n\n"


class Passage(NamedTuple):
    """A block with its text, before it has a place in a document. See `Block` for the fields.

    One that `continues` is appended to the passage before it as it is, so it brings its own space.
    That is how a paragraph goes on over a page's end, or a turn of speech in the next cue. Its
    `page` and `time` then hold from the first sentence that starts in it.
    """

    text: str
    kind: str = PARAGRAPH
    level: int | None = None
    page: int | None = None
    speaker: str | None = None
    time: float | None = None
    continues: bool = False


@dataclass(frozen=True)
class Parsed:
    """One document, as its reader found it.

    Attributes:
        content: Its passages in reading order, or plain text, whose blocks are inferred.
        title: Its title, if it has one.
        notes: What could not be read.
        fields: Its `id`, if it has one of its own, and what `--keep-fields` and `--where` may name.
    """

    content: Sequence[Passage] | str
    title: str | None = None
    notes: Notes = field(default_factory=Notes)
    fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """Its length in characters."""
        if isinstance(self.content, str):
            return len(self.content)
        return sum(len(passage.text) for passage in self.content)

    def laid_out(self) -> tuple[str, tuple[Block, ...] | None]:
        """The document's text and, unless it is plain, its blocks. A blank line parts them."""
        if isinstance(self.content, str):
            return self.content, None
        texts: list[str] = []
        blocks: list[Block] = []
        origin = 0
        for run in _runs(self.content):
            whole = "".join(passage.text for passage in run)
            if text := whole.strip():
                indent = len(whole) - len(whole.lstrip())
                blocks += _blocks(text, run, indent, origin)
                texts.append(text)
                origin += len(text) + len(_BETWEEN_BLOCKS)
        return _BETWEEN_BLOCKS.join(texts), tuple(blocks)


def _runs(passages: Sequence[Passage]) -> Iterator[Sequence[Passage]]:
    """Each passage with those that continue it."""
    firsts = [at for at, passage in enumerate(passages) if not (at and passage.continues)]
    return (passages[first:stop] for first, stop in pairwise([*firsts, len(passages)]))


def _blocks(text: str, run: Sequence[Passage], indent: int, origin: int) -> Iterator[Block]:
    """A run's blocks: a new one opens with the first sentence that starts in each passage."""
    opening = {0: 0}  # by passage, where its block starts
    if len(run) > 1:
        from structsum.text.characters import encode
        from structsum.text.sentences import sentence_spans

        starts = sentence_spans(encode([text]), keep_datelines=True).starts
        ends = list(accumulate((len(passage.text) for passage in run), initial=-indent))[1:]
        opening, passage = {}, 0
        for start in starts.tolist():
            while ends[passage] <= start:
                passage += 1
            opening.setdefault(passage, start)
    stops = [*list(opening.values())[1:], len(text)]
    for (passage, start), stop in zip(opening.items(), stops, strict=False):
        end = start + len(text[start:stop].rstrip())
        yield Block(origin + start, origin + end, *run[passage][1:-1])
