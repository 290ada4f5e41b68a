import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsum.text.characters import encode
from structsum.text.sentences import LONGEST_SENTENCE, sentence_spans
from structsum.text.spans import count_words

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "cases/text.jsonl").read_text("utf-8").splitlines()
]

# "¦" marks each place where a sentence ends.
MARKED = [
    # abbreviations, initials and numbers
    "J. R. R. Tolkien met W. H. Auden.¦ They talked.",
    "She moved to the U.S.¦ The U.S. Senate objected.",
    "He joined Brill Inc.¦ It paid well.¦ Brill Inc. Chairman Ode agreed.",
    "The answer was no.¦ Room No. 5 was empty.",
    "They went to mass.¦ Gov. Reyes stayed in Mass. with Sen. Ode.",
    "It is shown by Ode et al. (2004) and in Eq. 3.¦ Results follow.",
    "Take a tree, e.g. The Old Oak.¦ Prices rose 3.5%.¦ 40 shops closed.",
    "I didn't.¦ Reyes did.",
    "She sold it.¦ eBay took a fee.",
    "The river is long.[12]¦ It floods.[3][4]¦ Boats use it.",
    "Do this: 1. Open the valve.¦ 2. Close the gate.",
    # quotations, brackets and ellipses
    "``It is safe.''¦ The mayor left.¦ ``Is it?'' she asked.",
    '"Why now?" Maria Ode asked.¦ "Why not?"¦ He said: "Because."',
    "\"He said 'go.' \"¦ Nobody went.",
    'It is over, she wrote.¦"Nobody is left," he added.',
    "It rained.¦ (It always does.)¦ We left (at last!) for Denby.",
    "We waited ... and waited . . . and Reyes came...¦ Then we left.",
    "Really?!¦ Yes.¦ Yahoo! shares fell.",
    # no capitals
    "the river rose.¦ mr. ode left at 9 a.m. on monday.¦ was it safe?¦ nobody knew.",
    "the river rose .¦ `` it is safe . ''¦ crews came .",
    "I went home.¦ then I slept in the dorm. next to the gym.",
    # other languages
    "他说：“好。”¦“走吧！”¦我们走了.¦天黑了。",
    "「はい。」と彼は言った。¦雨が降った。",
    "هل الجسر آمن؟¦ نعم هو آمن.¦ عبرنا النهر.",
    "नदी में बाढ़ आई।¦ लोग घर छोड़ गए।",
    "Река разлилась.¦ Люди ушли.",
    "Am Montag, 3. Oktober kam z.B. Dr. Weber zum 2. Treffen.¦ Es gab ca. 40 Gäste.",
    "M. Dupont a dit : « C'est fini. »¦ Mme. Roy est partie !¦ Il pleut.",
    "La Sra. Ruiz llegó.¦ ¿Dónde está el Sr. Gil?¦ ¡Aquí!",
    # lines
    "Flood warning¦\n=============¦\nThe river is rising.",
    "Council approves new flood barrier¦\nEngineers will start work in May.",
    "Replace the north pump¦\nInspect the valves monthly¦\nAsk Dr. Ode for spare parts",
    "replace the north pump today¦\ninspect the valves monthly¦\ntrain the new night shift",
    "Steps¦\n1. Open the valve¦\n2) close the gate¦\n(c) wait¦\n•Leave",
    "- replace the pump at the north\n  station before winter¦\n- inspect the valves",
    "Ana: is the pump fixed¦\nBo: not yet¦\nAna: ok",
    "The barrier was opened on Tuesday morning by the new Prime Minister\nAda Reyes.",
    "It was built by the\nDenby council with Mr.\nOde.",
    "When the river rises,\nthe gates close\nand the pumps start.",
    "No stop here¦\n\nand none here¦\u2029nor here",
]

PROSE = [
    "The river Arle burst its banks on Monday and flooded 400 homes in Denby, said Gov. Ada Reyes.",
    "Rescue crews from the U.S. Army moved residents to a school on Mill Hill.",
    '"It is the worst flood since 1964," Reyes told Denby Radio.',
    "Engineers expect the river to fall by Thursday - or by Friday at the latest.",
]

PIECES = [*".!?…。\"'“”)[]-•:, \t\n\r\f", "\n\n", ". ", "A", "a", "1", "Dr", "The", "word", "水"]
texts = st.one_of(
    st.text(st.characters()),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: "".join(pieces) * 170),
)


def split_all(documents):
    spans, joined = sentence_spans(encode(documents)), "".join(documents)
    sentences = [joined[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
    return [sentences[spans.offsets[i] : spans.offsets[i + 1]] for i in range(len(documents))]


def split(text):
    return [" ".join(sentence.split()) for sentence in split_all([text])[0]]


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["expect"].keys() & {"sentences", "units"}],
    ids=lambda case: case["name"],
)
def test_reported_cases(case):
    sentences, expect = split(case["text"]), case["expect"]
    if "sentences" in expect:
        assert sentences == expect["sentences"]
    else:
        assert set(sentences) <= set(expect["units"])


@pytest.mark.parametrize("marked", MARKED)
def test_cuts_where_marked(marked):
    assert split(marked.replace("¦", "")) == [" ".join(part.split()) for part in marked.split("¦")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n", "\x85", "\u2028", " \n  "])
def test_wrapping_changes_nothing(line_end):
    for width in range(30, 121):
        lines = ["Flood in Denby", *textwrap.wrap(" ".join(PROSE), width), "", "Read on"]
        assert split(line_end.join(lines)) == ["Flood in Denby", *PROSE, "Read on"], width


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_wrapped_text_in_one_case(case):
    prose = [case(sentence) for sentence in PROSE]
    for width in range(30, 121):
        assert split(textwrap.fill(" ".join(prose), width)) == prose, width


def test_a_run_without_stops_is_cut_into_pieces():
    assert list(count_words(split("word " * 150))) == [150]
    assert list(count_words(split("word " * 170))) == [40, 40, 40, 50]


def test_a_long_run_is_cut_at_clause_marks():
    assert list(count_words(split(("word " * 16 + "end, ") * 10))) == [34] * 5


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(texts, max_size=4))
def test_every_character_is_in_one_sentence_whatever_the_batch(documents):
    for text, sentences in zip(documents, split_all(documents), strict=True):
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentence and sentence == sentence.strip() for sentence in sentences)
        assert all(count_words(sentences) <= LONGEST_SENTENCE)
        assert sentences == split_all([text])[0]
