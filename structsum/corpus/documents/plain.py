"""Plain text, which is taken as it is."""

from io import BufferedReader

from structsum.corpus.file_range import Record
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import decode, whole_text


def record(file: BufferedReader, options: ReadOptions) -> Record:
    return {"text": whole_text(decode(file, options), options)}
