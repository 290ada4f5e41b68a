import random

import pytest

from tests.support.corpus_files import places, read_all, save
from tests.support.message_files import subrip, webvtt
from tests.support.reading import labelled


@pytest.fixture
def document(tmp_path):
    def read(data, name="a.vtt", **options):
        [document], rejects = read_all(save(tmp_path / name, data), **options)
        assert rejects == []
        return document

    return read


def turns(document):
    return [(b.speaker, b.time, document.text[b.start : b.end]) for b in document.blocks]


def one_after_another(*texts):
    return [(2 * at, 2 * at + 2, text) for at, text in enumerate(texts)]


@pytest.mark.parametrize(("write", "name"), [(subrip, "a.srt"), (webvtt, "a.vtt")])
def test_a_sentence_has_the_time_of_the_cue_that_it_starts_in(document, write, name):
    cues = [(1, 3, "The tide\nturns at"), (3, 5, "noon. Boats leave"), (9, 11, "then.")]
    assert turns(document(write(*cues, (3661.25, 3663, "Good night.")), name)) == [
        (None, 1, "The tide turns at noon."),
        (None, 3, "Boats leave then."),
        (None, 3661.25, "Good night."),
    ]


def test_zoom(document):
    data = subrip(
        *one_after_another(
            "Ada Quill (she/her): We need two things: rope",
            "Ada Quill (she/her): and paint.",
            "bo's iPhone: Note: the paint is here.",
            "Is anyone there?",
            "Renn, Cy: It came at 10:30.",
        )
    )
    assert turns(document(b"WEBVTT\n\n" + data.replace(b",000", b".000"))) == [
        ("Ada Quill (she/her)", 0, "We need two things: rope and paint."),
        ("bo's iPhone", 4, "Note: the paint is here."),
        (None, 6, "Is anyone there?"),
        ("Renn, Cy", 8, "It came at 10:30."),
    ]


def test_teams_whose_speakers_overlap(document):
    data = b"""WEBVTT

4f1c/12-0
0:0:3.5 --> 0:0:6.0
<v Zo&#235; Quill>The crane is booked
for the second</v>

4f1c/13-0
00:00:04.000 --> 00:00:04.400
<v Bo Renn>Yeah.</v>

4f1c/12-1
00:00:06.000 --> 00:00:08.000
<v Zo&#235; Quill>week of May.</v> <v.loud Bo Renn>Agreed: May.</v>
"""
    assert turns(document(data.replace(b"\n", b"\r\n"))) == [
        ("Zoë Quill", 3.5, "The crane is booked for the second week of May."),
        ("Bo Renn", 4, "Yeah."),
        ("Bo Renn", 6, "Agreed: May."),
    ]


def rolling(lines):
    """As YouTube writes them. Each line is a list of words with their times."""
    cues, shown = [], " "
    for line, following in zip(lines, [*lines[1:], [("", lines[-1][-1][1] + 1)]], strict=True):
        (first, start), *rest = line
        timed = first + "".join(f"<00:{t // 60:02.0f}:{t % 60:06.3f}><c> {w}</c>" for w, t in rest)
        end = following[0][1]
        cues.append((start, end - 0.01, f"{shown}\n{timed}"))
        shown = " ".join(word for word, _ in line)
        cues.append((end - 0.01, end, f"{shown}\n "))
    return webvtt(*cues).replace(b"WEBVTT\n", b"WEBVTT\nKind: captions\nLanguage: en\n")


def test_youtube_is_cut_where_the_speaker_pauses(document):
    said = [
        "so today we are going to mend the old harbour wall",
        "first you take out every stone that has worked loose",
        "then you pack the gap with lime and leave it to dry",
    ]
    words = [(w, 6 * at + n / 4) for at, s in enumerate(said) for n, w in enumerate(s.split())]
    data = rolling([words[at : at + 7] for at in range(0, len(words), 7)])
    assert turns(document(data)) == [(None, 6 * at, text) for at, text in enumerate(said)]


@pytest.mark.parametrize("seed", range(5))
def test_rolling_captions_give_each_word_once_and_in_short_pieces(document, seed):
    chance = random.Random(seed)
    words = [(chance.choice(["no", "the", "tide"]), at / 4) for at in range(400)]
    width = chance.randint(2, 7)
    found = document(rolling([words[at : at + width] for at in range(0, len(words), width)]))
    assert found.text.split() == [word for word, _ in words]
    assert all(8 <= len(text.split()) <= 60 for _, text in labelled(found))


def test_captions_that_grow_word_by_word(document):
    cues = one_after_another("The ferry", "The ferry is", "The ferry is late.", "It is wet.")
    assert document(webvtt(*cues)).text == "The ferry is late. It is wet."


def test_people_may_repeat_themselves(document):
    cues = one_after_another("Pull harder.", "Pull harder.", "Pull harder.", "Now stop.")
    assert document(subrip(*cues), "a.srt").text.count("Pull harder.") == 3


def test_without_punctuation_a_turn_or_a_silence_cuts(document):
    first = "we looked at the wall on monday and most of it is sound " * 3
    cues = [(0, 9, first), (9, 11, "&gt;&gt; what about the steps"), (14, 16, "and " + first)]
    assert [time for _, time, _ in turns(document(webvtt(*cues)))] == [0, 9, 14]


def test_broadcast_captions(document):
    cues = one_after_another(
        ">> ADA QUILL: The wall", "[ Applause ]", "is safe.", "We checked.", ">> Is it?"
    )
    found = document(subrip(*cues), "a.srt")
    assert turns(found) == [
        ("ADA QUILL", 0, "The wall is safe."),
        (None, 2, "[ Applause ]"),
        ("ADA QUILL", 6, "We checked."),
        (None, 8, "Is it?"),
    ]
    assert found.blocks[1].kind == "caption"


def test_a_dash_opens_a_turn_only_between_sentences(document):
    cues = one_after_another("- Is it cold?\n-Very.", "It fell to\n-5 last night", "- or lower.")
    assert [text for *_, text in turns(document(subrip(*cues), "a.srt"))] == [
        "Is it cold?",
        "Very.",
        "It fell to -5 last night - or lower.",
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ["Warning: the deck is wet.", "Walk slowly.", "Warning: the rail is loose."],
        ["Step 1: mix the lime.", "Step 2: wet the stone."],
        ["Myth: Lime is weak.", "Fact: It lasts.", "Myth: It is dear.", "Fact: It is cheap."],
        ["FALSE: the wall is new.", "TRUE: it is old."],
        ["NASA: the first fifty years.", "It began in 1958.", "It grew."],
        ["Here is the thing: it leaks.", "And the answer is: lime."],
    ],
)
def test_words_before_a_colon_are_not_always_a_name(document, texts):
    found = document(subrip(*one_after_another(*texts)), "a.srt")
    assert found.text == " ".join(texts)
    assert {block.speaker for block in found.blocks} == {None}


@pytest.mark.parametrize(
    ("cue", "text"),
    [
        ('{\\an8}<font color="red">R&D</font> <b>fell</b> &amp; rose.', "R&D fell & rose."),
        ("If x < 5 and y > 2, <inaudible> wins.", "If x < 5 and y > 2, <inaudible> wins."),
        ("It moved from 10:30 -> 11:00.", "It moved from 10:30 -> 11:00."),
        ("The fee is <s>500</s> 800 for 10<sup>6</sup>.", "The fee is 800 for 10⁶."),
        (
            "We will\n(not)\nshut the\n[inaudible]\nquay.",
            "We will (not) shut the [inaudible] quay.",
        ),
        ("A well-\nknown pre-\nand post-war pier.", "A well-known pre- and post-war pier."),
        ("It goes north --> south.", "It goes north --> south."),
        ("The first half\n\nand the second.", "The first half and the second."),
        ("The total was\n42", "The total was 42"),
        ("<ruby>港<rt>みなと</rt></ruby>は\n静かだ。", "港は静かだ。"),
        ("NOTE the tide.", "NOTE the tide."),
    ],
)
@pytest.mark.parametrize(("write", "name"), [(subrip, "a.srt"), (webvtt, "a.vtt")])
def test_markup_goes_and_every_word_stays(document, write, name, cue, text):
    assert document(write((0, 1, cue)), name).text == text


def test_subrip_as_editors_leave_it(document):
    data = "\n1\n00:00:01,000 --> 00:00:02,000  X1:1 X2:9\nThe café\n2\n0:00:02.0-->0:00:03\nshut."
    assert document(data.encode("utf-16"), "a.srt").text == "The café shut."
    assert document(data.encode("cp1252"), "a.srt", encoding="latin1").text == "The café shut."


def test_styles_and_notes_are_not_speech(document):
    data = webvtt((0, 1, "It rained.\n\nNOTE ask Bo\nabout this"), (1, 2, "It stopped."))
    data = data.replace(b"WEBVTT\n", b"WEBVTT\n\nSTYLE\n::cue { color: red }\n")
    assert document(data).text == "It rained. It stopped."


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"Just some notes.\nNo cues.", "wrong_format"),
        (subrip((0, 1, "A."), (1, 2, "B."))[:-20], "damaged_file"),
        (subrip((0, 1, "A."), (1, 2, "B."))[:-27], "damaged_file"),
        (subrip((0, 1, "A."), (1, 2, "B."), (5, 6, "C.")).replace(b"02,", b"0X,"), "damaged_file"),
    ],
)
def test_a_cue_is_never_dropped_in_silence(tmp_path, data, code):
    documents, rejects = read_all(save(tmp_path / "a.srt", data))
    assert (documents, places(rejects)) == ([], [(None, code)])
