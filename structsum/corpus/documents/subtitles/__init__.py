"""Subtitles and transcripts, as SubRip or WebVTT: each turn of speech is a paragraph."""

from io import BufferedReader

from structsum.corpus.documents.subtitles.cues import read_cues
from structsum.corpus.documents.subtitles.speakers import utterances
from structsum.corpus.documents.subtitles.turns import passages
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import decode, whole_text


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return parse_in_child(_transcript, whole_text(decode(file, options), options), options)


def _transcript(text: str, options: ReadOptions) -> Parsed:
    return Parsed(list(passages(list(utterances(read_cues(text))))))
