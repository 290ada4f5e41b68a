"""Blocks are inferred for plain text, and decide what its sentences are."""

import random
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import structsum
from structsum import Document
from structsum.corpus.documents.plain import passages_of
from structsum.features.featurizer import featurize
from tests.support.reading import labelled, quotable

PROSE = (
    "The harbour board has agreed to rebuild the north quay before the winter storms arrive. "
    "Divers who inspected the wall in spring found that a third of its timber piles had rotted. "
    "Work will begin in September, and the Denby Harbour Trust expects it to last fourteen weeks."
)
TALK = "Ann: Is the pump fixed?\nBo: Not yet. The part comes on Monday.\nAnn: Then we wait."


def sentences(text):
    return structsum.load("lead").score(text)


def kinds(text):
    return " ".join(f"{each.kind}{each.level or ''}" for each in Document(text).blocks)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Costs\n\n{PROSE}", "heading1 paragraph"),
        (f"Costs\r\n{PROSE}", "heading1 paragraph"),
        (f"Report\n\n3.1 Costs\n\n{PROSE}", "heading1 heading2 paragraph"),
        (f"{PROSE}\n\n2. Costs\n\n{PROSE}", "paragraph heading1 paragraph"),
        (f"costs\n-----\n{PROSE}", "heading2 code paragraph"),
        (f"### costs\n{PROSE}", "heading3 paragraph"),
        (f"费用\n\n{PROSE}", "heading1 paragraph"),
        ("Steps\n- Open the valve\n- Leave", "heading1 item1 item1"),
        (f"1. Open the valve\n2. Leave\n\n{PROSE}", "item1 item1 paragraph"),
        ("Do not:\n- run\n- shout", "paragraph item1 item1"),
        (f"By Ada Quill\n\n{PROSE}", "paragraph paragraph"),
        (f"Dear Ms Quill,\n\n{PROSE}", "paragraph paragraph"),
        (f"{PROSE}\n\nThe end", "paragraph paragraph"),
        ("Pears\nPlums\nFigs", "paragraph paragraph paragraph"),
        ("Costs . . . . . . 12\nPreface…………iv", "contents contents"),
        ("We waited..... and then there were 4", "paragraph"),
        ("It rose by... 12", "paragraph"),
        ("/usr/share/maps.db\n\nC:\\maps\\a.db\n\nhttps://example.org/a", "code code code"),
        ("he/she/they", "paragraph"),
        ("/usr/share/maps.db is missing.", "paragraph"),
    ],
)
def test_kinds(text, expected):
    assert kinds(text) == expected


def test_a_block_that_may_not_be_quoted_gives_sentences_only_where_there_is_nothing_else():
    contents = "Costs . . . . . . 12"
    assert quotable(Document(f"{contents}\n\n{PROSE}")) == PROSE
    assert contents in quotable(Document(contents))
    assert quotable(Document(sentences=[contents, PROSE])) == f"{contents} {PROSE}"


def test_a_sentence_has_the_nearest_heading_above_it():
    text = f"It rained.\n\nThe  quay\n\nIt fell.\n\nCosts\n\n{PROSE[:87]}"
    sections = [each.section for each in sentences(text)]
    assert sections == [None, None, "The quay", "The quay", "Costs"]


@pytest.mark.parametrize(
    ("text", "speakers", "times"),
    [
        (TALK, ["Ann", "Bo", "Bo", "Ann"], [None] * 4),
        (TALK.replace("\n", "\r\n\r\n"), ["Ann", "Bo", "Bo", "Ann"], [None] * 4),
        ("王：修好了吗？\n李：还没有。\n王：好。", ["王", "李", "王"], [None] * 3),
        (
            "[0:05] Dr. van Ode: is it fixed\n[1:00:07] PhD A: no\nDr. van Ode (12:30): ok",
            ["Dr. van Ode", "PhD A", "Dr. van Ode"],
            [5, 3607, 750],
        ),
        (f"{TALK}\n\nIt ended.", ["Ann", "Bo", "Bo", "Ann", None], [None] * 5),
        (f"{TALK}\nWarning: it leaks.", ["Ann", "Bo", "Bo", "Ann", None], [None] * 5),
    ],
)
def test_a_transcript_has_speakers(text, speakers, times):
    found = sentences(text)
    assert [each.speaker for each in found] == speakers
    assert [each.time for each in found] == times
    assert not any(each.speaker and each.speaker in each.text for each in found)


@pytest.mark.parametrize(
    "text",
    [
        "Myth: Tides are random.\nFact: They are not.\nMyth: Piles last.\nFact: They rot.",
        "Quay: a place to moor.\nPile: a post.\nBerth: a ship's place.\nFender: a bumper.",
        "Step 1: Open it.\nStep 2: Wait.\nStep 1: Open it.\nStep 2: Wait.",
        "Ann: It is fixed.\nAnn: It works.\nAnn: Good.",
        "He said: it is fixed.\nShe said: no.\nHe said: yes.",
        f"{PROSE}\n\n{TALK}",
    ],
)
def test_other_labels_stay_in_their_sentences(text):
    found = sentences(text)
    assert {each.speaker for each in found} == {None}
    assert " ".join(each.text for each in found).split() == text.split()


def test_a_summary_names_each_speaker_once_a_turn():
    summary = structsum.summarize(TALK, model="lead", sentences=9)
    assert summary.text == TALK.replace("yet. ", "yet.\n")


def test_a_transcript_within_another_file_keeps_its_labels():
    assert [passage.text for passage in passages_of(TALK)] == TALK.split("\n")


@pytest.mark.parametrize("unit", ["words", "characters"])
def test_budgets_count_the_names(unit):
    size = len if unit == "characters" else lambda text: len(text.split())
    generator, parts = random.Random(0), PROSE.replace(". ", ".|").split("|")
    turns = [(name, generator.sample(parts, 2)) for name in ["Ada Quill", "Bo"] * 3]
    text = "\n".join(
        f"{name}: On day {n}, " + " ".join(said) for n, (name, said) in enumerate(turns)
    )
    whole = structsum.summarize(text, model="lead", sentences=99).text
    for limit in range(10, size(whole), size(whole) // 40):
        for model in map(structsum.load, ("lead", "general", "random")):
            assert size(model.summarize(text, **{unit: limit}).text) <= limit
            assert size(model.digest([text, TALK], **{unit: limit}).text) <= limit
    assert structsum.summarize(text, model="lead", **{unit: size(whole)}).text == whole


@pytest.mark.parametrize("width", [45, 60, 72, 100])
@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n"])
def test_double_spacing_breaks_no_sentence(width, gap):
    found = sentences(gap.join(textwrap.wrap(PROSE, width)))
    assert [each.text.split() for each in found] == [each.text.split() for each in sentences(PROSE)]


@pytest.mark.parametrize("gap", ["\f", "\n\f", "\n\n\f", "\r\n\f\r\n"])
def test_the_end_of_a_page_breaks_no_sentence_but_still_ends_a_heading(gap):
    lines = textwrap.wrap(PROSE, 70)
    text = "\n".join(lines[:2]) + gap + "\n".join(lines[2:])
    assert len(sentences(text)) == 3
    assert (
        kinds(f"The North Quay and What It Will Cost the County{gap}{PROSE}")
        == "heading1 paragraph"
    )


def test_short_lines_with_blank_ones_between_stay_apart():
    lines = ["replace the north pump at the station today", "inspect all of the valves every month"]
    assert [text for _, text in labelled(Document("\n\n".join(lines)))] == lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is an anti-\r\n  European view.", "It is an anti-European view."),
        ("It is a COVID-\n19 ward.", "It is a COVID-19 ward."),
        ("We saw pre-\nand post-war maps.", "We saw pre- and post-war maps."),
        ("It was over at last -\nor so we thought.", "It was over at last - or so we thought."),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(text, expected):
    assert structsum.summarize(text, model="lead").text == expected


PIECES = [
    "Ann: ",
    "Bo: ",
    "\nAnn: ",
    "\nBo: ",
    "\n",
    "\n\n",
    "\f",
    "It rose. ",
    "Costs",
    "- ",
    "# ",
]
PIECES += ["e\u0301", "\u200b", "\xad", "ﬁ", " . . . . . 4", "/a/b", "DENBY (AP) -- ", "水", "==="]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=3))
def test_each_sentence_lies_in_one_block_whatever_the_batch(texts):
    documents = [*map(Document, texts), Document(sentences=["Ann: One.", "", "/a/b"])]
    batch = featurize(documents, ())
    for row, document in enumerate(documents):
        alone = batch.take([row])
        blocks = list(alone.blocks.rows(slice(None)))
        assert blocks == list(document.blocks)
        assert all(before.end <= after.start for before, after in pairwise(blocks))
        spans = zip(
            alone.sentences.starts, alone.sentences.ends, alone.sentence_blocks, strict=True
        )
        assert all(blocks[at].start <= start <= end <= blocks[at].end for start, end, at in spans)


@pytest.mark.parametrize(
    ("query", "speaker"),
    [
        ("What did Ann say?", "Ann"),
        ("Grad B", "Grad B"),
        ("What did Grad A say of the pump?", "Grad A"),
    ],
)
def test_a_query_finds_a_speaker_by_name(query, speaker):
    said = "The pump at the {} station will be mended before the winter storms arrive."
    turns = zip(
        ["Grad B", "Ann", "Grad A"] * 2,
        ["north", "south", "east", "west", "old", "new"],
        strict=True,
    )
    text = "\n".join(f"{name}: {said.format(place)}" for name, place in turns)
    summary = structsum.summarize(text, query=query, sentences=1)
    assert (summary.query_matched, summary.sentences[0].speaker) == (True, speaker)
