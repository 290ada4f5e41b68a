"""Stems and stop words of other languages than English, as a step after the tokenizer.

The stems are NLTK's Snowball stems, and the stop words are stopwordsiso's. English is the
tokenizer's own, with Porter stems. Sentences are found in one way for every language.
"""

from functools import cache, lru_cache

import numpy as np

from structsum.core.errors import UsageError
from structsum.core.optional import require
from structsum.kernels import ragged
from structsum.text.characters import Characters, decode, encode
from structsum.text.content_words import CONTENT_WORDS
from structsum.text.hashing import hash_of
from structsum.text.normalizing import normalize
from structsum.text.tokens import ALL_CAPITALS, STOP_WORD, Tokens, runs_of, tokenize

ENGLISH = "en"
SNOWBALL = {
    "ar": "Arabic",
    "da": "Danish",
    "de": "German",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hu": "Hungarian",
    "it": "Italian",
    "nl": "Dutch",
    "no": "Norwegian",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
}
# NLTK and stopwordsiso spell Romanian with cedillas, and its standard has commas below.
_SPELLINGS = {"ro": ("șțȘȚ", "şţŞŢ")}
_LONGEST_STEMMED = 100  # letters; some of the stemmers take quadratic time
_WORDS_REMEMBERED = 2**18  # about 70 MB


def checked_language(code: str | None) -> str:
    """The language that a user named, or English if they named none.

    Raises:
        UsageError: It is not the ISO 639-1 code of a language that has stop words.
    """
    if code is None or code == ENGLISH:
        return ENGLISH
    from stopwordsiso import langs

    if not isinstance(code, str) or code not in langs():
        raise UsageError(f"unknown language {code!r:.40}; choose from {', '.join(sorted(langs()))}")
    return code


def stemmer_of(language: str) -> str:
    """The name of the stemmer that a language gets."""
    return "porter" if language == ENGLISH else "snowball" if language in SNOWBALL else "none"


def tokenize_in(
    language: str, characters: Characters, starts: np.ndarray, ends: np.ndarray, stem: bool = True
) -> Tokens:
    """`tokenize`, with a language's stems and stop words. No two spans may overlap."""
    if language == ENGLISH:
        return tokenize(characters, starts, ends, stem)
    normal = normalize(characters)
    text = _respelt(normal.characters, language)
    starts, ends = normal.from_original(starts), normal.from_original(ends)
    offsets, words, marks = tokenize(text, starts, ends, stem=False)
    numbers, firsts = ragged.number_distinct(words, np.array([0, len(words)]))
    ids = words[firsts]
    is_stop_word = np.isin(ids, _stop_word_ids(language))[numbers] & ~_is_acronym(offsets, marks)
    if stem and language in SNOWBALL:
        spellings = _spellings(text, starts, ends, offsets, firsts)
        ids = np.array([_stem_id(word, language) for word in spellings], np.int64)
    marks = np.where(is_stop_word, marks | STOP_WORD, marks & ~np.uint8(STOP_WORD))
    return Tokens(offsets, ids[numbers], marks)


def _respelt(text: Characters, language: str) -> Characters:
    """The text in the letters that the language's stemmer and stop words use."""
    if language not in _SPELLINGS:
        return text
    codes = text.codes.copy()
    for old, new in zip(*(encode([each]).codes for each in _SPELLINGS[language]), strict=True):
        codes[codes == old] = new
    return text._replace(codes=codes)


@cache
def _stop_word_ids(language: str) -> np.ndarray:
    """Of the entries that are one token. The rest, such as "celle-ci" or "因为", match nothing."""
    from stopwordsiso import stopwords

    listed = encode(list(stopwords(language) - set(CONTENT_WORDS.get(language, "").split())))
    listed = _respelt(listed, language)
    tokens = tokenize(listed, listed.offsets[:-1], listed.offsets[1:], stem=False)
    return tokens.stems[tokens.offsets[:-1][np.diff(tokens.offsets) == 1]]


def _is_acronym(offsets: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """(tokens,) which are in capitals, and their neighbours not: the Spanish "USA" is no "usa"."""
    in_capitals = marks & ALL_CAPITALS > 0
    follows_capitals = in_capitals & np.roll(in_capitals, 1) & (ragged.places(offsets) > 0)
    return in_capitals & ~follows_capitals & ~np.roll(follows_capitals, -1)


def _spellings(
    text: Characters, starts: np.ndarray, ends: np.ndarray, offsets: np.ndarray, tokens: np.ndarray
) -> list[str]:
    """Some of the spans' tokens in lower case. `offsets` divides all the tokens by span."""
    in_word, joined = runs_of(text)
    goes_on = np.zeros(len(in_word) + 1, np.bool_)  # whether a token runs across each position
    goes_on[1:-1] = joined
    goes_on[starts] = goes_on[ends] = False
    word_starts = np.flatnonzero(in_word & ~goes_on[:-1])
    word_ends = np.flatnonzero(in_word & ~goes_on[1:]) + 1
    spans = ragged.owners(offsets)[tokens]
    words = np.searchsorted(word_starts, starts[spans]) + tokens - offsets[spans]
    lower = decode(text.lower[text.codes])
    bounds = zip(word_starts[words].tolist(), word_ends[words].tolist(), strict=True)
    return [lower[start:end] for start, end in bounds]


def _stem_id(word: str, language: str) -> int:
    return hash_of(word) if len(word) > _LONGEST_STEMMED else _snowball_id(word, language)


@lru_cache(maxsize=_WORDS_REMEMBERED)
def _snowball_id(word: str, language: str) -> int:
    # A new stemmer each time: the Arabic one carries flags over from one word to the next.
    return hash_of(_stemmer_class(language)().stem(word) or word)


@cache
def _stemmer_class(language: str) -> type:
    require(f"stemming {SNOWBALL[language]}", "nltk")
    from nltk.stem import snowball  # only now, as that takes seconds

    return getattr(snowball, f"{SNOWBALL[language]}Stemmer")
