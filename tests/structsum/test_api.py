"""The library as a user meets it, with the bundled models and model-written texts."""

import json
from itertools import count, islice
from pathlib import Path

import pytest

import structsum
from structsum import Document, StructsumError
from structsum.api import BUNDLED, BUNDLED_FOLDER

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "cases/text.jsonl").read_bytes().splitlines()
]
FLOOD = "The river Arle burst its banks on Monday and flooded four hundred homes in Denby."
CREWS = "Rescue crews moved residents from the flooded homes to a school on the hill."


def text_of(case):
    letters = str.maketrans("0123456789", "abcdefghij")
    copies = range(case.get("repeat", 1))
    return " ".join(case["text"].replace("{i}", str(i).translate(letters)) for i in copies)


@pytest.mark.parametrize("model", BUNDLED)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_text_as_people_have_it(case, model):
    lines = structsum.summarize(text_of(case), model=model, sentences=3).text.splitlines()
    expect = case["expect"]
    assert lines == expect.get("sentences", lines)
    assert len(set(lines)) == expect.get("count", len(lines)) >= expect.get("min_count", 0)
    assert set(lines) <= set(expect.get("units", lines))
    assert len(" ".join(lines).split()) <= expect.get("max_words", 200)


def test_repeats_never_come_and_near_copies_and_scraps_come_last():
    near = FLOOD.replace("Monday", "Sunday")
    document = Document(sentences=["Floods", FLOOD, FLOOD.upper(), near, CREWS])
    two = structsum.load("news").summarize(document, sentences=2)
    assert [each.index for each in two.sentences] in ([1, 4], [3, 4])
    everything = structsum.load("news").summarize(document, sentences=9)
    assert [each.index for each in everything.sentences] == [0, 1, 3, 4]


def test_a_pointer_to_another_page_is_passed_over():
    pointer = "Read more: river Arle floods four hundred homes in Denby as rescue crews move in."
    filler = "A bakery on the high street gave free bread to anyone who asked for it."
    assert pointer not in structsum.summarize(f"{pointer} {FLOOD} {CREWS} {filler}").text


def test_summarize_many_is_lazy_and_refuses_one_text():
    endless = (f"Report number {number} is in." for number in count())
    summaries = islice(structsum.load("lead").summarize_many(endless), 300)
    assert [each.text for each in summaries][-1] == "Report number 299 is in."
    with pytest.raises(StructsumError, match="put a text in a list"):
        structsum.load("lead").summarize_many(FLOOD)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (None, {}, "neither text nor sentences"),
        (b"bytes", {}, "must be a string"),
        (FLOOD, {"sentences": 0}, "1 or more"),
        (FLOOD, {"words": 2.5}, "whole number"),
        (FLOOD, {"ratio": 20}, "at most 1"),
        (FLOOD, {"sentences": 1, "words": 9}, "one budget"),
        (FLOOD, {"sentences": "gold"}, "needs an extract"),
        (FLOOD, {"model": "nwes"}, "one of general, news, science"),
    ],
)
def test_mistakes_are_named(text, options, message):
    with pytest.raises(StructsumError, match=message):
        structsum.summarize(text, **options)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_models_are_small(name):
    assert (BUNDLED_FOLDER / f"{name}.model").stat().st_size < 2e6


def test_summarize_takes_a_document_and_a_title_in_place_of_its_own():
    document = Document(sentences=[FLOOD, CREWS], title="Rescue crews")
    science = structsum.load("science")
    assert structsum.summarize(document, model=science) == science.summarize(document)
    retitled = structsum.summarize(document, model=science, title="River flood")
    assert retitled == science.summarize(Document(sentences=[FLOOD, CREWS], title="River flood"))
    assert retitled != science.summarize(document)


def test_a_model_file_is_read_again_only_when_it_has_changed(tmp_path):
    path = tmp_path / "desk.model"
    structsum.load("lead").save(path)
    assert structsum.load(path) is structsum.load(path)
    structsum.load("hits").save(path)
    assert structsum.load(path).method == "hits"
    path.unlink()
    with pytest.raises(StructsumError, match="there is no model"):
        structsum.load(path)
