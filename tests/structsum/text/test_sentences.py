import json
import re
import textwrap
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsum.text.characters import encode, normal_form
from structsum.text.sentences import LONGEST_SENTENCE, sentence_spans
from structsum.text.spans import count_words

CASES, TYPED = (
    [json.loads(line) for line in (Path(__file__).parents[2] / name).read_bytes().splitlines()]
    for name in ("cases/text.jsonl", "cases/typed_text.jsonl")
)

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
    "Sie feiert ihren 100. Geburtstag am 2. Advent.¦ Er wurde der 3.¦ Das freut ihn.",
    "Jedes 4. Kind fehlte.¦ Es waren 12.¦ Niemand kam.¦ I am 25.¦ Reyes is 30.",
    "Завод стоит на пр. Мира, см. табл. 2.¦ Акад. Белов дал 5 млн руб. на ремонт и т.д.¦ Цех ждёт.",
    "Las FF. AA. y CC. OO. firmaron.¦ Habló la Ilma. Sra. Gil en EE. UU.¦ Luego volvió.",
    "It ended World War II.¦ Denby cheered.¦ Selon MM. Roy et Gil, il pleut.",
    "Sultan II. Mehmet geldi.¦ III. Selim gitti.¦ Im XIX. Jahrhundert nicht.",
    "It failed in phase III.¦ Patients left.",
    "Mieszka przy ul. Długiej, tzw. Starówce.¦ Zna go kpt. Nowak.",
    "Τι είναι το NATO;¦ Κανείς δεν ξέρει.¦ Πού πας\u037e¦ Σπίτι.",
    "We fix α; Reyes fixes β; Ode the rest.",
    'उसने कहा, "पुल बंद है।"¦ लोग बी. सी. में रुके।',
    "Yahoo!ニュースを読んだ。¦さあGO!¦雨が降った。",
    "วันนี้ฝนตกหนักมาก¦ ถนนปิด 3 สายในตัวเมือง¦ เด็กนักเรียนหลาย ๆ คนกลับบ้านเร็ว",
    "วันนี้ฝนตกหนักมาก\u200bจนถนนปิดหลายสาย",
    # citations
    "See Ode v. Arle Sav. Bank, 12 Cal. App. 4th 1 (9th Cir. 1999).¦ Id. at 5.¦ It binds us.",
    "It fails under Fed. R. Evid. 403 and 77 Fed. Reg. 1200.¦ So did Ode, 130 S. Ct. 12.",
    "Rates are set by the Fed.¦ U.S. stocks fell.¦ They blamed the Fed.¦ Traders sold.",
    'Mud holds carbon.3–5¦ It is "stable."6¦ So is peat (mostly).7, 8¦ Sand is not.²¦ It is poor.',
    "It is shown by Ode et al.12¦ They cite Arle Nat. Bank v. Bd. of Educ. of Denby.",
    "See Fig.3 Left, No.1 Dock and version 3.12 Beta.¦ It rose 2.5 Points.",
    "It dates from 1790.[2, 3]¦ It ran until 1957.[11–14][20; 22]¦ A trust keeps it.",
    'It is "old."[note 3]¦ Is it?[citation needed]¦ Mills last.(4,5)¦ Few do.[a]¦ It stands.',
    "Ode et al.[2, 3] found it.¦ It is in a[i].[0] of the list.",
    "It held 10⁶ cells.¹²¦ Some died.³⁻⁵¦ Few grew.¹, ²¦ It was 1790.ᵃ¦ It fell.",
    "It rose to 10⁶.¦ It fell.†¦ Nobody knew.",
    "細胞が増えた。¹²¦水は減った。[3, 4]¦雨が降った。",
    "It is under Cal. Welf. & Inst. Code § 300 and N.Y. Real Prop. Acts. Law § 1301.¦ We agree.",
    "See Tex. Civ. Prac. & Rem. Code Ann. § 16.003 and Fam. Code, § 3.¦ Both apply.",
    "He cites Mont. Code Ann. § 45, Del. Code Ann. tit. 8, § 102 and Md. Code, Est. & Trusts § 4.",
    "See 103 Harv. L. Rev. 1, 88 Geo. L.J. 5 and 12 Envtl. Aff. 40.¦ They differ.",
    "It ran in Biochem. Biophys. Res. Commun. 12 and Am. J. Epidemiol. 150 last year.",
    "He moved to Ohio.¦ Penal Code § 12 applies.¦ She left Texas.¦ Cal. Penal Code § 4 does not.",
    "We met Dr. Ode.¦ 40 came.¦ It was Gov. Reyes.¦ 12 left for Paris.¦ Fig. 3 shows it.",
    "They flew to Denby.¦ Sept. 11 was wet.¦ So said Ode.¦ U.S. 101 was closed.",
    "Поезд идёт от ст. Озёрная до пгт. Южный, мкр. Северный и хут. Дальний.¦ Билет дешёв.",
    "Так пишет Дж. Смит.¦ Путь занял 5 км.¦ Доза была 8 мг/кг.¦ Больной спал.",
    "Ask Smt. Devi at the Mfg. Hall.¦ She has a PhD.¦ Ode uses html.¦ Hmm.¦ Reyes does not.",
    # marks inside names, and careless typing
    "She won Jeopardy! Masters twice.¦ Panic! at the Disco played.¦ Guess? Inc. paid.",
    "We reached Denby!¦ Reyes was there.¦ Is it in Denby?¦ Maybe.¦ I use Yahoo!¦ It works.",
    "It bought AT&T.¦ Shares fell.¦ We sell nails, glue, etc. and paint.",
    "Call if you have questions.¦ great, see you there?¦ bring boots.",
    "The pump was odd...¦ Reyes fixed it.¦ The winner is... Reyes.",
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
PIECES += [
    "(AP)",
    "DENBY",
    " -- ",
    "e\u0301",
    "\u0301",
    "\xad",
    "\u200b",
    "ﬁ",
    "ฝนตกหนักมาก",
    "πού;",
]
texts = st.one_of(
    st.text(st.characters()),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: "".join(pieces) * 170),
)


def split_all(documents, keep_datelines=False):
    spans, joined = sentence_spans(encode(documents), keep_datelines), "".join(documents)
    sentences = [joined[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
    return [sentences[spans.offsets[i] : spans.offsets[i + 1]] for i in range(len(documents))]


def visible(text):
    return [character for character in text if normal_form(character).strip()]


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


@pytest.mark.parametrize(
    "case", [case for case in TYPED if case["kind"] == "split"], ids=lambda case: case["name"]
)
def test_text_as_it_is_typed(case):
    assert split(case["text"]) == case["expect"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_unicode_form_changes_no_boundary(form):
    sentences = ["É. Roy est né le 3 févr. 1990.", "Er kam ab 1. März.", "Ça a été ﬁni."]
    sentences = [unicodedata.normalize(form, sentence) for sentence in sentences]
    assert split("\ufeff" + "\u200b".join(sentences)) == sentences


# What is in braces is left out.
DATELINES = [
    "{(CNN) -- }The river rose.",
    '{(CNN)}"It rose," she said.',
    "{Leeds (CNN)}Rivers rose.",
    "{Leeds (CNN) -- (CNN) -- }Rivers rose.",
    "{LONDON (Reuters) - }Rivers rose.",
    "{LONDON, Jan 5 (Reuters) - }eBay shares rose.",
    "{WASHINGTON — }The river — the Arle — rose.",
    "{SAN JUAN, Puerto Rico—}Rivers rose.",
    "{ST. DENBY, Ida. (AP) — }Rivers rose -- fast.",
    "{Port-au-Prince, Haiti (CNN) -- }40 homes fell.",
    "{Rio de Janeiro (AFP) – }Rivers rose.",
    "{Berlin (dpa) - }Der Fluss stieg.",
    "{SA\u0303O PAULO -- }Rivers rose.",
    "{BOISE, Idaho — }Rivers rose.",
    "{Wolfsburg (dpa) - }Der Fluss stieg.",
    "{LONDON/PARIS, 5 janvier (AP/AFP) - }Rivers rose.",
    "{МОСКВА (Рейтер) - }Река разлилась.",
    "{Denby, the Bahamas (CNN) -- }Rivers rose.",
    "{NEW YORK--(BUSINESS WIRE)--}Brill opened a mill.",
    "{DENBY, Vt., Jan. 5, 2020 /PRNewswire/ -- }Brill opened a mill.",
    "{(CNN) --\n\n}Rivers rose.",
    "Flood in Denby¦\n\nBy Ada Ode¦\n\n{CHICAGO — }Rivers rose.",
    "Editor's note: Ode writes on rivers.¦ {Denby, England (CNN) -- }Rivers rose.",
    "Rain fell.¦ " * 12 + "\n\n{(CNN) -- }Rivers rose.",
]
NO_DATELINES = [
    "FALSE - The vaccine causes autism.",
    "CANCELLED — The ferry leaves at nine.",
    "NOT TRUE (Reuters Fact Check) - The dam has burst.",
    "LONDON (Reuters Fact Check) - The dam has burst.",
    "FALSCH (dpa) - Der Damm ist gebrochen.",
    "ОТМЕНЕНО — Паром уходит в девять.",
    "ANNULÉ, 5 janvier (AFP) - Le bac part à neuf heures.",
    "SOLD OUT, London — The show opens on Friday.",
    "LONDON, POSTPONED — The show opens on Friday.",
    "PARIS (Unconfirmed) - The minister has resigned.",
    "UNVERIFIED, Ukraine (Reuters) - The dam has burst.",
    "HOAX LONDON (AP) — The bridge has fallen.",
    "(Rumour) -- The minister has resigned.",
    "(Brill.com) -- Your order has shipped.",
    "TOYOTA (Reuters) - The company recalls its vans.",
    "WIDGET PRO — It overheats when it charges.",
    "BBC — The broadcaster will cut jobs.",
    "TURKEY — Roast it for three hours.",
    "WARREN — I never said so.",
    "The river -- the Arle -- rose.",
    "The Associated Press (AP) -- America's oldest agency -- said so.",
    "The Denby Water Board (DWB) -- The Board, for short -- said so.",
    "Ada Ode (Labour) -- Denby's mayor -- said so.",
    "Ada Ode (CNN) reported it.",
    "Ada Ode (Mayor) - We met today.",
    "IBM - The company grew.",
    "Ada Ode (AP), Bo Gil (AFP) and others came.",
    "NASA -- America's space agency -- said so.",
    "NASA — the agency that flew it — said so.",
    "WARNING — The bridge is closed.",
    "THE RIVER ROSE -- AND IT ROSE FAST.",
    "FIFA — A history of the game",
    "Thanks, Ada — I will go.",
    "COVID-19 closed the mill.",
    "US-China talks ended.",
    "(Laughter) -- And then it rose.",
    "(a) - Open the valve.",
    "(It always does.)¦ We left.",
    "CPU - The part that computes.¦\nRAM - The part that remembers.",
    "It rose.¦ Ada Ode (Denby) -- Our mayor.",
]


@pytest.mark.parametrize("marked", DATELINES + NO_DATELINES)
def test_datelines_are_left_out_and_nothing_else(marked):
    text = re.sub("[{}¦]", "", marked)
    expected = [" ".join(part.split()) for part in re.sub("{[^}]*}", "", marked).split("¦")]
    assert split(text) == expected
    assert "".join("".join(split_all([text], True)[0]).split()) == "".join(text.split())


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


UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff]+")


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(texts, max_size=4))
def test_every_character_is_in_one_sentence_whatever_the_batch(documents):
    assert split_all(documents) == [split_all([text])[0] for text in documents]
    for text, sentences in zip(documents, split_all(documents, True), strict=True):
        assert visible(" ".join(sentences)) == visible(text)
        assert all(sentence and sentence == sentence.strip() for sentence in sentences)
        # A run of Thai or the like has no place to be cut at, so here it is one word.
        spaced = [UNSPACED.sub("x", normal_form(each)) for each in sentences]
        assert all(count_words(spaced) <= LONGEST_SENTENCE)
        assert sentences == split_all([text], True)[0]
