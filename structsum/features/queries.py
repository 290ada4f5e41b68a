"""Which of a document's words and speakers its query asks for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.text.characters import encode
from structsum.text.languages import tokenize_in
from structsum.text.stop_words import NAMES, SUBJECTS
from structsum.text.tokens import ALL_CAPITALS, CAPITAL, STOP_WORD, Tokens, stem_ids

# They make a request of a query, and are not what it is about.
FRAMING_WORDS = """
please tell summarize summarise summary describe explain say said talk discuss discussion mention
think thought opinion happen
"""


def with_queries(batch: Batch, queries: Sequence[str | None], language: str) -> Batch:
    """The batch with each document's query marked in its vocabulary, in place of any other.

    Stop words are left out, unless they may be names. So are framing words, from a query that has
    any others.
    """
    vocabulary = batch.vocabulary
    in_query = np.zeros(len(vocabulary.stems), np.bool_)
    by_named_speaker = np.zeros(len(batch.openings), np.bool_)
    if any(queries):
        characters = encode([query or "" for query in queries])
        tokens = tokenize_in(language, characters, characters.offsets[:-1], characters.offsets[1:])
        is_content = (tokens.marks & STOP_WORD == 0) | _may_be_name(tokens)
        is_subject = is_content & ~np.isin(tokens.stems, stem_ids(FRAMING_WORDS))
        has_subject = ragged.spread(ragged.sums(is_subject, tokens.offsets) > 0, tokens.offsets)
        found = ragged.find(vocabulary.stems, vocabulary.offsets, tokens.stems, tokens.offsets)
        in_query[found[(found >= 0) & np.where(has_subject, is_subject, is_content)]] = True
        if batch.has_speech:
            by_named_speaker = _by_named_speaker(batch, tokens, language)
    return replace(
        batch,
        vocabulary=vocabulary._replace(in_query=in_query),
        sentences=batch.sentences._replace(by_named_speaker=by_named_speaker),
    )


def _by_named_speaker(batch: Batch, queries: Tokens, language: str) -> np.ndarray:
    """(sentences,) which are said by the speakers whose names their query gives most fully."""
    blocks = batch.blocks
    characters = encode([speaker or "" for speaker in blocks.speakers.tolist()])
    names = tokenize_in(language, characters, characters.offsets[:-1], characters.offsets[1:])
    by_document = names.offsets[blocks.offsets]
    _, firsts = ragged.number_distinct(queries.stems, queries.offsets)
    asked = queries.stems[firsts], firsts.searchsorted(queries.offsets)
    is_asked = ragged.find(*asked, names.stems, by_document) >= 0
    has_content = ragged.sums(is_asked & (names.marks & STOP_WORD == 0), names.offsets) > 0
    fractions = has_content * ragged.sums(is_asked, names.offsets) / np.diff(names.offsets).clip(1)
    fullest = np.zeros(len(batch), fractions.dtype)
    np.maximum.at(fullest, ragged.owners(blocks.offsets), fractions)
    is_named = has_content & (fractions == ragged.spread(fullest, blocks.offsets))
    return is_named[batch.sentence_blocks]


def _may_be_name(tokens: Tokens) -> np.ndarray:
    """(tokens,) which stop words may mean "the WHO" or "in May", in a query too short to tell.

    In doubt they do, since they match only where the document has them as names.
    """
    sizes = ragged.spread(np.diff(tokens.offsets), tokens.offsets)
    is_last = ragged.places(tokens.offsets) == sizes - 1
    asks = np.roll(np.isin(tokens.stems, stem_ids(" ".join(SUBJECTS))), -1) & ~is_last  # "May I"
    is_name = np.isin(tokens.stems, stem_ids(" ".join(NAMES))) & (tokens.marks & CAPITAL > 0)
    return (sizes == 1) | (tokens.marks & ALL_CAPITALS > 0) | (is_name & ~asks)
