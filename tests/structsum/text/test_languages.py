"""A language's stems and stop words, against NLTK and stopwordsiso called word by word."""

import hashlib
import random
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from nltk.stem.snowball import SnowballStemmer
from stopwordsiso import langs, stopwords

from structsum import StructsumError
from structsum.text.characters import encode
from structsum.text.content_words import CONTENT_WORDS
from structsum.text.hashing import hash_of
from structsum.text.languages import SNOWBALL, _snowball_id, checked_language, tokenize_in
from structsum.text.tokens import STOP_WORD, tokenize


def tokens_of(texts, language, **options):
    characters = encode(texts)
    offsets = characters.offsets
    return tokenize_in(language, characters, offsets[:-1], offsets[1:], **options)


def content_of(text, language):
    marks = tokens_of([text], language).marks
    return [word for word, mark in zip(text.split(), marks, strict=True) if not mark & STOP_WORD]


def stem_id(word, language):
    return hash_of(SnowballStemmer(SNOWBALL[language].lower()).stem(word) or word)


@pytest.mark.parametrize("language", SNOWBALL)
def test_stems_are_snowballs(language):
    """The words are real ones and scraps of them. Texts touch, so each must cut its own words."""
    chance = random.Random(0)
    real = sorted(word for word in stopwords(language) if word.isalpha())
    words = real + [chance.choice(real)[:3] + chance.choice(real)[-3:] for _ in range(300)]
    words = [unicodedata.normalize("NFC", word) for word in words]
    texts = [", ".join(words[first : first + 7]) for first in range(0, len(words), 7)]
    cedillas = str.maketrans("șț", "şţ")
    expected = [stem_id(word.translate(cedillas), language) for word in words]
    assert tokens_of(texts, language).stems.tolist() == expected


def test_a_word_has_one_stem_however_it_is_typed():
    texts = ["Häuser", "", "«HÄUSER»", "Ha\u0308u\xadser", "家häusern", "Haus"]
    haus = hash_of("haus")
    assert tokens_of(texts, "de").stems.tolist() == [*[haus] * 3, hash_of("家"), haus, haus]


def test_romanian_is_the_same_with_commas_below_as_with_cedillas():
    standard = "Și totuși cetățenii națiunii aș"
    old = standard.translate(str.maketrans("Șșț", "Şşţ"))
    for typed in (standard, unicodedata.normalize("NFD", standard)):
        assert tokens_of([typed], "ro").stems.tolist() == tokens_of([old], "ro").stems.tolist()
    assert content_of(standard, "ro") == ["cetățenii", "națiunii"]


def test_words_between_the_spans_are_passed_over():
    tokens = tokenize_in(
        "de", encode(["Bäume Häuser Wälder Kinder"]), *np.array([[6, 20], [12, 26]])
    )
    assert tokens.stems.tolist() == [hash_of("haus"), hash_of("kind")]


@pytest.mark.parametrize("language", sorted(langs()))
def test_a_language_changes_only_stems_and_stop_marks(language):
    texts = ["", "Der (2.) Fluß, l'été «вода» 的水 مياه!", "…", "x" * 100_000]
    ours, english = tokens_of(texts, language), tokens_of(texts, "en")
    np.testing.assert_array_equal(ours.offsets, english.offsets)
    np.testing.assert_array_equal(ours.marks | STOP_WORD, english.marks | STOP_WORD)
    assert (ours.stems.dtype, ours.marks.dtype) == (english.stems.dtype, english.marks.dtype)
    assert not len(tokens_of([], language).stems)


@pytest.mark.parametrize(
    ("language", "text", "content"),
    [
        ("de", "Der Mensch hat das Recht auf die Wahl", "Mensch Recht Wahl"),
        ("de", "the art of", "the art of"),
        ("fr", "La valeur de l état", "valeur état"),
        ("ru", "Война и мир в этом году", "Война мир году"),
        ("es", "Ella usa el tren en USA", "tren USA"),
        ("es", "ELLA USA EL TREN", "TREN"),
        ("zh", "我 的 猫 因 为 饿", "猫 饿"),
    ],
)
def test_stop_words_are_the_languages_function_words(language, text, content):
    assert content_of(text, language) == content.split()


def test_a_text_in_capitals_does_not_reach_into_the_next():
    assert (tokens_of(["en USA", "USA hoy"], "es").marks & STOP_WORD > 0).tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("language", CONTENT_WORDS)
def test_each_content_word_is_in_the_list_that_it_corrects(language):
    assert set(CONTENT_WORDS[language].split()) - stopwords(language) == set()


def test_the_stems_and_stop_words_of_stored_models_have_not_changed():
    """If an upgrade of NLTK or stopwordsiso breaks this, stored models need the earlier ones."""
    digest = hashlib.sha256()
    for language in sorted(langs()):
        tokens = tokens_of(sorted(stopwords(language)), language)
        digest.update(tokens.stems.tobytes() + tokens.marks.tobytes())
    assert digest.hexdigest()[:16] == "a004ade8c8fcfd9b"


def test_with_no_stemmer_or_no_stemming_words_stay_whole():
    for tokens in (
        tokens_of(["Running Häuser"], "vi"),
        tokens_of(["Running Häuser"], "de", stem=False),
    ):
        assert tokens.stems.tolist() == [hash_of("running"), hash_of("häuser")]


def test_each_distinct_word_is_stemmed_once():
    _snowball_id.cache_clear()
    for _ in range(2):
        tokens_of(["Häuser häuser Bäume"] * 100, "de")
    assert _snowball_id.cache_info().misses == 2


def test_english_is_the_tokenizer_itself():
    characters = encode(["The rivers were rising in May."])
    expected = tokenize(characters, characters.offsets[:-1], characters.offsets[1:])
    np.testing.assert_equal(tokens_of(["The rivers were rising in May."], "en"), expected)


@pytest.mark.parametrize("code", ["xx", "german", "DE", "de-AT", "", 7, ["de"]])
def test_an_unknown_code_is_refused_with_the_list(code):
    with pytest.raises(StructsumError, match=r"unknown language .* af, ar, .* de, .* zh, zu"):
        checked_language(code)


def test_nltk_is_imported_only_for_a_stemmer():
    script = """
import sys, structsum
for language in (None, "en", "zh"):
    structsum.summarize("It rained.", model="lead", language=language)
    structsum.rouge("It rained.", "It rains.", language=language)
assert "nltk" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
