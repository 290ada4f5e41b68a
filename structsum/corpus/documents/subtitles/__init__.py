"""Subtitles and transcripts, as SubRip or WebVTT: each turn of speech is a paragraph."""

from functools import partial
from io import BufferedReader

from structsum.corpus.documents.subtitles.cues import read_cues
from structsum.corpus.documents.subtitles.speakers import utterances
from structsum.corpus.documents.subtitles.turns import passages
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import decode, whole_text


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    from structsum.text.speakers import NO_SPEAKER  # here, so that the child needs no numba

    text = whole_text(decode(file, options), options)
    return parse_in_child(partial(_transcript, NO_SPEAKER), text, options)


def _transcript(not_names: frozenset[str], text: str, options: ReadOptions) -> Parsed:
    return Parsed(list(passages(list(utterances(read_cues(text), not_names)))))
