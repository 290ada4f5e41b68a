"""Which of a document's words and speakers its query asks for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.text.characters import encode
from structsum.text.content_words import CONTENT_WORDS
from structsum.text.hashing import hash_of
from structsum.text.languages import ENGLISH, SNOWBALL, tokenize_in
from structsum.text.stop_words import NAMES, SUBJECTS
from structsum.text.tokens import (
    AFTER_PUNCTUATION,
    ALL_CAPITALS,
    CAPITAL,
    STOP_WORD,
    Tokens,
    stem_ids,
)

# They make a request of a query, and are not what it is about.
FRAMING_WORDS = """
please tell summarize summarise summary describe explain say said talk discuss discussion mention
think thought opinion happen
"""
MOST_KEYWORDS = 3  # a longer query is a phrase or a question, and has true stop words
RARE_FRACTION = 0.1  # of a document's sentences; a true stop word is mostly in more

_WITH_DOTS = re.compile(r"(?<![\w.])(?:[A-Za-z]\.)+[A-Za-z]\b")  # "U.S."
_LETTERS = {hash_of(letter): letter for letter in ascii_lowercase}
_REVIEWED = {ENGLISH, *SNOWBALL, *CONTENT_WORDS}  # whose stop lists hold no content words


def with_queries(batch: Batch, queries: Sequence[str | None], language: str) -> Batch:
    """The batch with each document's query marked in its vocabulary, in place of any other.

    Stop words are left out, unless they may be names. So are framing words, from a query that has
    any others. "US" and "U.S." are one word.
    """
    vocabulary = batch.vocabulary
    in_query = np.zeros(len(vocabulary.stems), np.bool_)
    singled_out = np.zeros(len(batch.openings), np.bool_)
    if any(queries):
        tokens = _tokens_of([_without_dots(query or "") for query in queries], language)
        is_content = (tokens.marks & STOP_WORD == 0) | _may_be_name(tokens)
        is_subject = is_content & ~np.isin(tokens.stems, stem_ids(FRAMING_WORDS))
        has_subject = ragged.spread(ragged.sums(is_subject, tokens.offsets) > 0, tokens.offsets)
        found = ragged.find(vocabulary.stems, vocabulary.offsets, tokens.stems, tokens.offsets)
        is_asked = np.where(has_subject, is_subject, is_content)
        in_query[found[(found >= 0) & is_asked]] = True
        if batch.has_speech:
            singled_out = _by_named_speaker(batch, tokens, language)
        # BM25 sees a letter of "U.S." in "U.N." too, and sees no stop word. So where nothing else
        # would tell the sentences that hold such a word, they are singled out too.
        terms = batch.words.terms + ragged.spread(vocabulary.offsets[:-1], batch.words.offsets)
        if len(initials := _asked_initials(batch, terms, tokens, is_asked, language)):
            is_match = in_query[terms] & (batch.words.marks & STOP_WORD == 0)
            has_match = ragged.sums(is_match, batch.words.offsets) > 0
            sentences = batch.token_offsets.searchsorted(initials, "right") - 1
            is_alone = ~has_match[batch.sentence_documents[sentences]]
            singled_out[sentences[is_alone]] = True
            in_query[terms[initials[~is_alone]]] = True
        if language not in _REVIEWED:
            singled_out |= _with_listed_keyword(batch, terms, tokens, found)
    return replace(
        batch,
        vocabulary=vocabulary._replace(in_query=in_query),
        sentences=batch.sentences._replace(singled_out=singled_out),
    )


def _tokens_of(texts: Sequence[str], language: str) -> Tokens:
    characters = encode(texts)
    return tokenize_in(language, characters, characters.offsets[:-1], characters.offsets[1:])


def _without_dots(text: str) -> str:
    return _WITH_DOTS.sub(lambda found: found[0].replace(".", "").upper(), text)


def _asked_initials(
    batch: Batch, terms: np.ndarray, queries: Tokens, is_asked: np.ndarray, language: str
) -> np.ndarray:
    """The places of the tokens that spell an asked word letter by letter, as "U.S." does.

    Args:
        batch: The documents.
        terms: (tokens,) each one's place in the batch's vocabulary.
        queries: One span for each document.
        is_asked: (query tokens,) which of those count.
        language: That of the stems.
    """
    stems = batch.vocabulary.stems
    is_letter = np.isin(stems, list(_LETTERS))[terms]
    goes_on = is_letter & np.roll(is_letter, 1) & (batch.words.marks & AFTER_PUNCTUATION > 0)
    goes_on = np.append(goes_on, False)
    goes_on[batch.token_offsets] = False
    edges = np.flatnonzero(goes_on[1:] != goes_on[:-1]).reshape(-1, 2).tolist()
    runs = [range(first, last + 1) for first, last in edges]
    if not runs:
        return np.zeros(0, np.int64)
    words = ["".join(_LETTERS[stem] for stem in stems[terms[run]].tolist()) for run in runs]
    documents = batch.words.offsets.searchsorted([run[0] for run in runs], "right") - 1
    owners = ragged.owners(queries.offsets)
    asked = set(zip(owners[is_asked].tolist(), queries.stems[is_asked].tolist(), strict=True))
    spelt = zip(documents.tolist(), _tokens_of(words, language).stems.tolist(), strict=True)
    hits = (run for run, word in zip(runs, spelt, strict=True) if word in asked)
    return np.array([token for run in hits for token in run], np.int64)


def _with_listed_keyword(
    batch: Batch, terms: np.ndarray, queries: Tokens, found: np.ndarray
) -> np.ndarray:
    """(sentences,) which hold a short query's stop word that is rare in their document.

    `terms` and `found` have the places in the vocabulary of the documents' and the queries' tokens.
    """
    is_keyword = ragged.spread(np.diff(queries.offsets) <= MOST_KEYWORDS, queries.offsets)
    is_listed = is_keyword & (queries.marks & STOP_WORD > 0) & (found >= 0)
    [held] = np.isin(terms, found[is_listed]).nonzero()
    sentences = batch.token_offsets.searchsorted(held, "right") - 1
    sizes = np.diff(batch.sentences.offsets)[batch.sentence_documents[sentences]]
    is_rare = np.bincount(terms[held])[terms[held]] <= np.maximum(RARE_FRACTION * sizes, 1)
    return np.bincount(sentences[is_rare], minlength=len(batch.openings)) > 0


def _by_named_speaker(batch: Batch, queries: Tokens, language: str) -> np.ndarray:
    """(sentences,) which are said by the speakers whose names their query gives most fully."""
    blocks = batch.blocks
    names = _tokens_of([_without_dots(name or "") for name in blocks.speakers.tolist()], language)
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
