"""A message of mail: its subject is the title, and its sender the speaker."""

from io import BufferedReader

from structsum.corpus.documents.mail.message import read_message
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import whole_bytes


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return read_message(whole_bytes(file, options), options)
