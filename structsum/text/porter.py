"""Porter's stemmer (1980), compiled, giving the stems of NLTK's default mode.

NLTK is the reference in the tests. It is not used here because importing it takes longer than
a whole call of `structsum summarize`, and it would put Python inside the tokenizer's loop.
Each step edits `word[:length]` in place and returns the new length.
"""

import numpy as np

from structsum.kernels.compiled import inner


def _packed(letters: str) -> int:
    """Up to seven letters as one number, the last letter in the lowest byte."""
    return int.from_bytes(letters.encode(), "big")


def _rules(text: str) -> np.ndarray:
    """Rows of (suffix, its length, replacement, its length) from `suffix>replacement` pairs."""
    pairs = (rule.split(">") for rule in text.split())
    return np.array([(_packed(old), len(old), _packed(new), len(new)) for old, new in pairs])


_WHOLE_WORDS = _rules(
    "skies>sky dying>die lying>lie tying>tie news>news innings>inning inning>inning howe>howe"
    " outings>outing outing>outing canning>canning proceed>proceed exceed>exceed succeed>succeed"
)
_PLURALS = _rules("sses>ss ies>i ss>ss s>")
_DOUBLE_SUFFIXES = _rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous"
    " ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al"
    " iviti>ive biliti>ble fulli>ful"
)
_DERIVATIONS = _rules("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>")
_ENDINGS = _rules(
    "al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti> ous> ive> ize>"
)
A, E, I, L, O, S, U, W, X, Y, Z = b"aeilosuwxyz"  # noqa: E741
ALLI, AT, BL, CANN, ED, EED, IED, IES, ING, INGS, IZ, LL, LOGI, SION, TION = (
    _packed(letters)
    for letters in "alli at bl cann ed eed ied ies ing ings iz ll logi sion tion".split()  # noqa: SIM905
)


@inner
def stem(word: np.ndarray, length: int) -> int:
    """Stem a lower-case ASCII word of four letters or more."""
    if length == 8 and _tail(word, 4, 4) == CANN and _tail(word, 8, 4) == INGS:
        return 7
    irregular = _first_match(word, length, _WHOLE_WORDS)
    if irregular >= 0 and _WHOLE_WORDS[irregular, 1] == length:
        return _rewrite(word, length, _WHOLE_WORDS, -1)
    if length == 4 and (_tail(word, 4, 3) == IES or _tail(word, 4, 3) == IED):
        length = 3
    else:
        length = _drop_tense(word, _rewrite(word, length, _PLURALS, -1))
    if length > 2 and word[length - 1] == Y and _is_consonant(word, length - 2):
        word[length - 1] = I
    length = _shorten_double_suffix(word, length)
    length = _rewrite(word, length, _DERIVATIONS, 0)
    return _tidy(word, _drop_ending(word, length))


@inner
def _drop_tense(word: np.ndarray, length: int) -> int:
    if _tail(word, length, 3) == IED:
        return length - 1 if length == 4 else length - 2
    if _tail(word, length, 3) == EED:
        return length - 1 if _measure(word, length - 3) > 0 else length
    suffix = 2 if _tail(word, length, 2) == ED else 3 if _tail(word, length, 3) == ING else 0
    if suffix == 0 or not _has_vowel(word, length - suffix):
        return length
    length -= suffix
    last = word[length - 1]
    if length > 1 and last == word[length - 2] and _is_consonant(word, length - 1):
        return length if last in (L, S, Z) else length - 1
    if _tail(word, length, 2) in (AT, BL, IZ) or _is_one_short_syllable(word, length):
        word[length] = E
        return length + 1
    return length


@inner
def _shorten_double_suffix(word: np.ndarray, length: int) -> int:
    if _tail(word, length, 4) == ALLI and _measure(word, length - 4) > 0:
        length -= 2
    if _tail(word, length, 4) == LOGI and _measure(word, length - 3) > 0:
        return length - 1
    return _rewrite(word, length, _DOUBLE_SUFFIXES, 0)


@inner
def _drop_ending(word: np.ndarray, length: int) -> int:
    if _tail(word, length, 4) in (SION, TION) and _measure(word, length - 3) > 1:
        return length - 3
    return _rewrite(word, length, _ENDINGS, 1)


@inner
def _tidy(word: np.ndarray, length: int) -> int:
    silent_e = word[length - 1] == E and _measure(word, length - 1) > 0
    if silent_e and not _is_one_short_syllable(word, length - 1):
        length -= 1
    if _tail(word, length, 2) == LL and _measure(word, length - 1) > 1:
        length -= 1
    return length


@inner
def _rewrite(word: np.ndarray, length: int, rules: np.ndarray, above_measure: int) -> int:
    """Apply the first rule whose suffix fits, if what precedes the suffix is long enough."""
    rule = _first_match(word, length, rules)
    if rule < 0 or _measure(word, length - rules[rule, 1]) <= above_measure:
        return length
    length += rules[rule, 3] - rules[rule, 1]
    for back in range(rules[rule, 3]):
        word[length - 1 - back] = rules[rule, 2] >> 8 * back & 255
    return length


@inner
def _first_match(word: np.ndarray, length: int, rules: np.ndarray) -> int:
    tail = _tail(word, length, 7)
    for rule in range(len(rules)):
        if tail & (1 << 8 * rules[rule, 1]) - 1 == rules[rule, 0]:
            return rule
    return -1


@inner
def _tail(word: np.ndarray, length: int, letters: int) -> int:
    packed = 0
    for position in range(max(0, length - letters), length):
        packed = packed << 8 | word[position]
    return packed


@inner
def _measure(word: np.ndarray, length: int) -> int:
    """Porter's m: how many times a consonant follows a vowel."""
    measure, after_vowel = 0, False
    for position in range(length):
        consonant = _is_consonant(word, position)
        measure += consonant and after_vowel
        after_vowel = not consonant
    return measure


@inner
def _has_vowel(word: np.ndarray, length: int) -> bool:
    consonants = 0
    while consonants < length and _is_consonant(word, consonants):
        consonants += 1
    return consonants < length


@inner
def _is_one_short_syllable(word: np.ndarray, length: int) -> bool:
    """Porter's `m = 1 and *o`, as in "hop", to which NLTK adds two-letter words such as "ag"."""
    if _measure(word, length) != 1:
        return False
    closed = _is_consonant(word, length - 1) and not _is_consonant(word, length - 2)
    if length == 2:
        return closed
    return closed and _is_consonant(word, length - 3) and word[length - 1] not in (W, X, Y)


@inner
def _is_consonant(word: np.ndarray, position: int) -> bool:
    """A y is a vowel after a consonant, so a run of them alternates."""
    flipped = False
    while position > 0 and word[position] == Y:
        flipped = not flipped
        position -= 1
    return (word[position] not in (A, E, I, O, U)) != flipped
