"""Plain text, which is taken as it is."""

from io import BufferedReader

from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import decode, whole_text


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return Parsed(whole_text(decode(file, options), options))
