"""The needs of words that point to something earlier, in English: "she", "the ferry", "Quill"."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner
from structsum.selection.needs.clues import (
    GENERIC,
    HE,
    IT,
    PLACE,
    QUALIFIER,
    REFERENCE,
    SPEECH,
    THAT,
    THE,
    THEY,
    THIS,
    TITLE,
    A,
    Clue,
)
from structsum.selection.needs.found import Needs, Tokens, add_need, add_support, bit, class_at
from structsum.text.tokens import (
    AFTER_PUNCTUATION,
    ALL_CAPITALS,
    BRACKETED,
    CAPITAL,
    JOINED,
    NUMBER,
    QUOTED,
    STOP_WORD,
)

_EARLY = 8  # tokens, within which a pronoun seldom has its antecedent in its own sentence
_ANTECEDENT_WORDS = 3  # content words, among which it often has
_DUMMY_REACH = 4  # tokens from "it" to the "to" or "that" of "it is hard to"
_LONGEST_PHRASE = 3  # content words after "the"
_PERSON_REACH = 8  # sentences back from "she"
_LATELY = 2  # sentences
_FREQUENT = 3  # sentences

# The columns of `History.terms`. Each holds a token or a sentence plus one, or 0 for none.
_FIRST, _LATEST, _SENTENCES, _FIRST_IN_FULL, _LATEST_IN_FULL, _NAME_CLUES = range(6)
HISTORY_COLUMNS = 6


class History(NamedTuple):
    """What the sentences so far have mentioned."""

    terms: np.ndarray  # (unigrams, HISTORY_COLUMNS)
    earlier: np.ndarray  # (tokens,) a token of the same term in the sentence that had it before
    sentences: np.ndarray  # (tokens,) each one's sentence


@inner
def add_references(
    tokens: Tokens, history: History, sentence: int, previous: int, first: int, out: Needs
) -> None:
    """Add a sentence's needs. `previous` is the last one of prose, and `first` its document's."""
    start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    pointed = names = words = 0
    for token in range(start, stop):
        kind, mark = class_at(tokens, token), tokens.marks[token]
        if not mark & STOP_WORD:
            if mark & CAPITAL:
                names += 1
                _add_name(tokens, history, sentence, token, out)
            words += 1
        elif kind & THE:
            _add_definite(tokens, history, sentence, token, previous, out)
        elif kind & THIS or (kind & THAT and token == start):
            _add_demonstrative(tokens, history, sentence, token, previous, out)
        elif kind & (HE | IT | THEY) & ~pointed:  # a second "she" needs what the first does
            pointed |= kind
            clues = bit(Clue.he, kind & HE > 0) | bit(Clue.it, kind & IT > 0)
            clues |= bit(Clue.they, kind & THEY > 0) | bit(Clue.opening, token == start)
            clues |= bit(Clue.early_pronoun, token - start < _EARLY)
            clues |= bit(Clue.name_before, names > 0)
            clues |= bit(Clue.he_after_name, kind & HE > 0 and names > 0)
            clues |= bit(Clue.words_before, words >= _ANTECEDENT_WORDS)
            clues |= bit(Clue.quoted_pronoun, mark & QUOTED > 0)
            clues |= bit(Clue.dummy_it, kind & IT > 0 and _is_dummy(tokens, token, stop))
            need = add_need(out, sentence, REFERENCE, clues, previous)
            if kind & HE:
                _add_person(tokens, history, previous, first, need, out)


@inner
def _add_person(
    tokens: Tokens, history: History, sentence: int, first: int, need: int, out: Needs
) -> None:
    """Let "she" be met where the latest sentence's first person is named, there or in full."""
    for earlier in range(sentence, max(sentence - _PERSON_REACH, first - 1), -1):
        for token in range(tokens.offsets[earlier], tokens.offsets[earlier + 1]):
            own = history.terms[tokens.terms[token]]
            if class_at(tokens, token) & HE:
                break  # this sentence is about someone from further up
            is_person = (
                own[_NAME_CLUES] & (bit(Clue.name_of_thing, True) | bit(Clue.acronym, True)) == 0
            )
            if own[_FIRST_IN_FULL] and is_person and _is_name(tokens, token):
                add_support(out, need, earlier)
                add_support(out, need, own[_FIRST_IN_FULL] - 1)
                return


@inner
def remember(tokens: Tokens, history: History, sentence: int) -> None:
    """Note a sentence's content words, and the names that it gives in full."""
    start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    run = 0
    for token in range(start, stop):
        history.sentences[token] = sentence
        mark, own = tokens.marks[token], history.terms[tokens.terms[token]]
        if mark & STOP_WORD:
            continue
        if own[_LATEST] <= start:
            history.earlier[token], own[_LATEST] = own[_LATEST] - 1, token + 1
            own[_FIRST] = own[_FIRST] if own[_FIRST] else token + 1
            own[_SENTENCES] += 1
        if not _is_name(tokens, token):
            continue
        run = run + 1 if token > start and _goes_on(tokens, token) else 1
        if mark & (ALL_CAPITALS | BRACKETED) == ALL_CAPITALS | BRACKETED:
            _remember_name(own, sentence, bit(Clue.acronym, True))
        elif run > 1 and not (token + 1 < stop and _goes_on(tokens, token + 1)):
            first = token - run + 1
            is_thing = first > start and class_at(tokens, first - 1) & THE > 0
            clues = bit(Clue.part_of_name, True) | bit(Clue.name_of_thing, is_thing)
            clues |= bit(Clue.name_of_two_words, run == 2)
            _remember_name(own, sentence, clues | bit(Clue.name_alone_first, own[_FIRST] <= start))
            if run == 2:
                given = history.terms[tokens.terms[first]]
                _remember_name(given, sentence, clues | bit(Clue.name_was_first, True))


@inner
def _remember_name(own: np.ndarray, sentence: int, clues: int) -> None:
    if not own[_FIRST_IN_FULL]:
        own[_FIRST_IN_FULL], own[_NAME_CLUES] = sentence + 1, clues
    own[_LATEST_IN_FULL] = sentence + 1


@inner
def _is_name(tokens: Tokens, token: int) -> bool:
    is_capitalized = tokens.marks[token] & (CAPITAL | STOP_WORD | NUMBER) == CAPITAL
    return is_capitalized and not class_at(tokens, token) & TITLE


@inner
def _goes_on(tokens: Tokens, token: int) -> bool:
    """Whether a token and the one before it are parts of one name."""
    is_parted = tokens.marks[token] & (AFTER_PUNCTUATION | JOINED) == AFTER_PUNCTUATION
    return not is_parted and _is_name(tokens, token) and _is_name(tokens, token - 1)


@inner
def _add_name(tokens: Tokens, history: History, sentence: int, token: int, out: Needs) -> None:
    """A word alone of a name that an earlier sentence gave in full."""
    start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    own = history.terms[tokens.terms[token]]
    if not own[_FIRST_IN_FULL] or not _is_name(tokens, token):
        return
    if token > start and _goes_on(tokens, token):
        return
    if token + 1 < stop and _goes_on(tokens, token + 1):
        return
    for before in range(start, token):
        if tokens.terms[before] == tokens.terms[token]:
            return
    left = class_at(tokens, token - 1) if token > start else 0
    right = class_at(tokens, token + 1) if token + 1 < stop else 0
    clues = own[_NAME_CLUES]
    if clues != bit(Clue.acronym, True):
        clues |= bit(Clue.name_of_thing, left & THE > 0) | bit(Clue.name_of_place, left & PLACE > 0)
        clues |= bit(Clue.name_speaks, (left | right) & SPEECH > 0 or left & TITLE > 0)
    need = add_need(out, sentence, REFERENCE, clues, own[_FIRST_IN_FULL] - 1)
    add_support(out, need, own[_LATEST_IN_FULL] - 1)


@inner
def _is_dummy(tokens: Tokens, token: int, stop: int) -> bool:
    found = False
    for later in range(token + 2, min(token + _DUMMY_REACH + 1, stop)):
        found |= class_at(tokens, later) & QUALIFIER > 0
    return found


@inner
def _phrase_after(tokens: Tokens, history: History, token: int, stop: int) -> tuple[int, int]:
    """Where the content words after a token end, and the first of them that is not new, or -1."""
    end, seen = token + 1, -1
    while end < min(token + 1 + _LONGEST_PHRASE, stop) and not tokens.marks[end] & STOP_WORD:
        if (
            end > token + 1
            and tokens.marks[end] & (AFTER_PUNCTUATION | JOINED) == AFTER_PUNCTUATION
        ):
            break
        if seen < 0 and history.terms[tokens.terms[end], _FIRST]:
            seen = end
        end += 1
    return end, seen


@inner
def _add_definite(
    tokens: Tokens, history: History, sentence: int, token: int, previous: int, out: Needs
) -> None:
    start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    end, seen = _phrase_after(tokens, history, token, stop)
    if end == token + 1:
        return
    for before in range(start, token):
        if tokens.terms[before] == tokens.terms[end - 1 if seen < 0 else seen]:
            return
    clues = bit(Clue.the, True) | bit(Clue.the_opening, token == start)
    clues |= bit(Clue.the_alone, end == token + 2) | bit(Clue.the_seen, seen == token + 1)
    clues |= bit(Clue.the_name, tokens.marks[token + 1] & (CAPITAL | NUMBER) > 0)
    clues |= bit(Clue.the_qualified, end < stop and class_at(tokens, end) & QUALIFIER > 0)
    clues |= bit(Clue.the_generic, class_at(tokens, token + 1) & GENERIC > 0)
    if seen < 0:
        add_need(out, sentence, REFERENCE, clues, previous)
        return
    own = history.terms[tokens.terms[seen]]
    first, latest = own[_FIRST] - 1, history.sentences[own[_LATEST] - 1]
    is_indefinite = False
    for before in range(max(first - 2, tokens.offsets[history.sentences[first]]), first):
        is_indefinite |= class_at(tokens, before) & A > 0
    clues |= bit(Clue.the_indefinite_before, is_indefinite)
    clues |= bit(Clue.the_seen_lately, sentence - latest <= _LATELY)
    clues |= bit(Clue.the_frequent, own[_SENTENCES] >= _FREQUENT)
    need = add_need(out, sentence, REFERENCE, clues, history.sentences[first])
    mention = own[_LATEST] - 1
    while mention >= 0 and add_support(out, need, history.sentences[mention]):
        mention = history.earlier[mention]


@inner
def _add_demonstrative(
    tokens: Tokens, history: History, sentence: int, token: int, previous: int, out: Needs
) -> None:
    start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    end, seen = _phrase_after(tokens, history, token, stop)
    if end > token + 1 and class_at(tokens, token) & THIS and class_at(tokens, token + 1) & GENERIC:
        return  # "this paper", "this year"
    is_that = class_at(tokens, token) & THAT > 0
    clues = bit(Clue.that, is_that) | bit(Clue.this, not is_that)
    clues |= bit(Clue.opening, token == start) | bit(Clue.early_pronoun, token - start < _EARLY)
    clues |= bit(Clue.this_with_noun, end > token + 1) | bit(Clue.this_seen, seen == token + 1)
    need = add_need(out, sentence, REFERENCE, clues, previous)
    if seen == token + 1:
        own = history.terms[tokens.terms[seen]]
        add_support(out, need, history.sentences[own[_FIRST] - 1])
        add_support(out, need, history.sentences[own[_LATEST] - 1])
