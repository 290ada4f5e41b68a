"""Plain text, which is taken as it is."""

from io import BufferedReader

from structsum.content.document import Document
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import decode, whole_text


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return Parsed(whole_text(decode(file, options), options))


def passages_of(text: str) -> list[Passage]:
    """Plain text within a file of another format, with its blocks inferred.

    A speaker's label stays in its passage, since the caller says who wrote the whole.
    """
    blocks = Document(text).blocks
    starts = [0, *(block.end for block in blocks)]
    return [
        Passage(text[start : block.end].strip(), block.kind, block.level)
        for start, block in zip(starts, blocks, strict=False)
    ]
