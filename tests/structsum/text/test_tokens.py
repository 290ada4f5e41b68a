import random
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from structsum.text import tokens
from structsum.text.characters import encode, normal_form
from structsum.text.hashing import hash_of
from structsum.text.spans import count_words, joined_spans, measure
from structsum.text.stop_words import STOP_WORDS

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


@pytest.mark.parametrize(
    "word", ["river", "café", "йод", "한국", "が", "हिन्दी", "５ｇ", "œuf", "h₂o"]
)
def test_the_id_of_a_composed_word_is_the_hash_of_its_letters(word):
    for form in ("NFC", "NFD"):
        assert tokens.stem_ids(unicodedata.normalize(form, word)).tolist() == [hash_of(word)]


def test_raised_digits_are_a_word_of_their_own():
    assert tokens.words_of("10⁶ cells¹² in 3m²") == ["10", "⁶", "cells", "¹²", "in", "3m", "²"]
    assert tokens.stem_ids("cells¹²")[0] == tokens.stem_ids("cell")[0]
    assert len({tuple(tokens.stem_ids(each)) for each in ("10⁶", "106", "10 6", "10⁹")}) == 4


@pytest.mark.parametrize("typed", ["⼯⼈⻓⼤", "工㆟长大", "⼯人⻓大"])
def test_ideographs_in_other_guises_are_the_plain_ones(typed):
    assert tokens.stem_ids(typed).tolist() == tokens.stem_ids("工人长大").tolist()
    assert count_words([typed]).tolist() == [4]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("The oﬃce is ﬂooding", "The office is flooding"),
        ("re\xadpairs to\xad the\u200bhar\u2060bour", "repairs to the harbour"),
        ("E\u0301TE\u0301 Vie\u0302\u0323t \u212b ĳs", "ÉTÉ Việt Å ijs"),
        ("\ufefb \ufe91\ufe8e\ufe8f", "لا باب"),
    ],
)
def test_other_spellings_give_the_same_tokens_and_fingerprint(typed, plain):
    assert tokenize(typed).stems.tolist() == tokenize(plain).stems.tolist()
    assert tokenize(typed).marks.tolist() == tokenize(plain).marks.tolist()
    assert tokens.words_of(typed) == typed.replace("\u200b", " ").split()
    characters = encode([typed, plain, plain + "s"])
    sizes = measure(characters, characters.offsets[:-1], characters.offsets[1:])
    assert sizes.fingerprints[0] == sizes.fingerprints[1] != sizes.fingerprints[2]
    assert sizes.characters[0] == len(typed)


VARIANTS = "ae= .か\u3099\u0301\u0323\u0338\u0344\xad\u200b\ufeffﬁ\u1112\u1161\u11ab\u0958\u212b"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text(VARIANTS, max_size=10), max_size=4))
def test_tokens_are_those_of_each_text_normalized_by_python(texts):
    characters = encode(texts)
    found = tokens.tokenize(characters, characters.offsets[:-1], characters.offsets[1:])
    for text, start, end in zip(texts, found.offsets, found.offsets[1:], strict=False):
        assert found.stems[start:end].tolist() == tokens.stem_ids(normal_form(text)).tolist()
        assert len(tokens.words_of(text)) == end - start


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("The US told us that the WHO knows who runs IT.", ["US", "WHO", "IT"]),
        ("US Sanctions Hit The Mill", ["US"]),
        ("The US, UK and EU met the US FDA.", ["US", "US"]),
        ("Leukaemia (ALL) is NOT on the CAN bus.", ["ALL", "CAN"]),
        ("It may end in May, and Will will tell Don.", ["May", "Will", "Don"]),
        ("It was in May.", ["May"]),
        ("On Monday, May resigned.", ["May"]),
        ("May 5 was wet.", ["May"]),
        ("May was wet.", ["May"]),
        ("May's plan failed.", ["May"]),
        ("WHO TOLD US THAT IT MAY RAIN IN 2020? I DIDN'T.", []),
        ("He yelled GET IT OUT at the crew.", []),
        ("Prices May Rise and Wages Will Fall", []),
        ("May I ask who I am?", []),
        ("Who said so?", []),
        ('She asked, "Will prices rise?" and added: May we go? Don\'t.', []),
    ],
)
def test_a_stop_word_that_is_a_name_is_content(sentence, names):
    marked = zip(tokens.words_of(sentence), tokenize(sentence).marks, strict=True)
    content = [word for word, marks in marked if not marks & tokens.STOP_WORD]
    assert [word for word in content if word.lower() in STOP_WORDS] == names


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


@pytest.mark.parametrize(
    "words",  # model-written
    [
        "แม่น้ำ ล้น ตลิ่ง และ ท่วม บ้าน สี่ ร้อย หลัง ใน เมือง เมื่อ วัน จันทร์",
        "ຂ້ອຍ ຈະ ໄປ ຕະຫຼາດ ກັບ ແມ່ ໃນ ມື້ອື່ນ ຕອນ ເຊົ້າ",
        "ខ្ញុំ នឹង ទៅ ផ្សារ ជាមួយ ម្ដាយ នៅ ថ្ងៃ ស្អែក",
    ],
)
def test_a_script_with_no_spaces_counts_about_as_many_words_as_it_has(words):
    count = len(words.split())
    texts = [words, words.replace(" ", ""), "In 2026: " + words.replace(" ", "")]
    assert count_words(texts) == pytest.approx([count, count, count + 2], abs=1)
