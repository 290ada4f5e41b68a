import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from structsum.text import tokens
from structsum.text.characters import encode
from structsum.text.spans import count_words, joined_spans, measure

PIECES = """a e i o u y b c l ll s ss t tt w x z 7 ies ied eed ed ing at bl iz ational tional enci
anci izer bli alli entli eli ousli ization ation ator alism iveness fulness ousness aliti iviti
biliti fulli logi icate ative alize iciti ical ful ness al ance ence er ic able ible ant ement ment
ent sion tion ion ou ism ate iti ous ive ize hop gen rel cann inn out news succeed howe sk d"""


def tokenize(text, **options):
    characters = encode([text])
    return tokens.tokenize(characters, characters.offsets[:-1], characters.offsets[1:], **options)


def test_stems_are_those_of_nltk():
    rng, stemmer, pieces = random.Random(0), PorterStemmer(), PIECES.split()
    words = {"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(150_000)}
    words = sorted(words | set(stemmer.pool))
    expected = [stemmer.stem(word) if len(word) > 3 else word for word in words]
    same = tokenize(" ".join(words)).stems == tokenize(" ".join(expected), stem=False).stems
    assert [words[index] for index in np.flatnonzero(~same)] == []


def test_marks_record_case_and_punctuation():
    marks = tokenize("The NATO chief, ``co-led'' (in 1990s) \"talks\" again").marks.tolist()
    assert marks == [
        tokens.CAPITAL | tokens.STOP_WORD,
        tokens.CAPITAL | tokens.ALL_CAPITALS,
        0,
        tokens.AFTER_PUNCTUATION | tokens.QUOTED,
        tokens.JOINED | tokens.QUOTED,
        tokens.AFTER_PUNCTUATION | tokens.BRACKETED | tokens.STOP_WORD,
        tokens.BRACKETED | tokens.NUMBER,
        tokens.AFTER_PUNCTUATION | tokens.QUOTED,
        tokens.AFTER_PUNCTUATION | tokens.STOP_WORD,
    ]


def test_other_scripts_are_words_and_each_ideograph_is_one():
    text = "Река हिन्दी 新的5G基"
    assert tokens.words_of(text) == ["Река", "हिन्दी", "新", "的", "5G", "基"]
    assert count_words([text, "", "a\u00a0b"]).tolist() == [6, 0, 2]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab é.\n\t\u2003", max_size=12), max_size=5))
def test_sizes_and_lines_agree_with_python(texts):
    characters = encode(texts)
    sizes = measure(characters, characters.offsets[:-1], characters.offsets[1:])
    assert sizes.words.tolist() == [len(text.split()) for text in texts]
    assert sizes.characters.tolist() == [len(" ".join(text.split())) for text in texts]

    lines = [[line for line in text.split("\n") if line.strip()] for text in texts]
    flat = [line for each in lines for line in each]
    joined = ["\n".join(each) for each in lines]
    spans = joined_spans(encode(joined), lines)
    assert ["".join(joined)[a:b] for a, b in zip(spans.starts, spans.ends, strict=True)] == flat
