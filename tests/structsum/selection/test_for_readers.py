"""What the default model chooses and leaves out, for the sake of a summary's reader."""

import itertools
import json
from pathlib import Path

import pytest

import structsum
from structsum.core.folding import folded

FOLDER = Path(__file__).parents[2] / "cases"
CASES = list(map(json.loads, (FOLDER / "choosing.jsonl").read_bytes().splitlines()))
PROSE = "The harbour will be dredged in May, when the ferry is laid up."
TOPICS = [
    "piles",
    "fenders",
    "cranes",
    "ladders",
    "lamps",
    "bollards",
    "slipways",
    "pumps",
    "sheds",
    "gates",
    "drains",
    "rails",
]


def about(*topics):
    forms = (
        "Divers found that the {} of the harbour are badly worn.",
        "New {} for the harbour can be ordered from a yard in Denby.",
        "Work on the {} would close part of the harbour for a week.",
    )
    return " ".join(form.format(topic) for topic in topics for form in forms)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_model_written_cases(case):
    document = case.get("text") or next(structsum.read(FOLDER / case["file"]))
    text = folded(structsum.summarize(document, **case["budget"]).text)
    assert [each for each in case.get("contains", []) if each not in text] == []
    assert [each for each in case.get("lacks", []) if each in text] == []
    assert [a for a, b in case.get("implies", []) if a in text and b not in text] == []


@pytest.mark.parametrize(
    "other",
    [
        "What dredging the harbour in May will cost the county and the ferry",
        "Name of the owner of the ferry in the harbour: ____________",
        "Has the harbour been dredged for the ferry? ☐ Yes ☐ No",
        "2026-05-01 10:00:01 INFO The harbour ferry was laid up.",
        "at org.harbour.ferry.Dredger.start(Dredger.java:41)",
        "if (ferry.laidUp) { harbour.dredge(may); }",
    ],
)
def test_nothing_but_prose_is_chosen_while_there_is_any(other):
    assert structsum.summarize(f"{other}\n\n{PROSE}", sentences=3).text == PROSE
    assert structsum.summarize(other).sentences


@pytest.mark.parametrize(
    "lead_in",
    ["Never:", "While the harbour is dredged, skippers must not:", "What not to do", "- Do not:"],
)
@pytest.mark.parametrize("budget", [{"sentences": n} for n in (1, 2, 3)] + [{"words": 25}])
def test_an_item_comes_with_its_lead_in(lead_in, budget, tmp_path):
    items = "".join(f"\n  - Moor a boat at the {x} of the dredged harbour." for x in TOPICS[:3])
    path = tmp_path / "a.md"
    path.write_text(f"{PROSE}\n\n{'## ' * (':' not in lead_in)}{lead_in}\n{items}")
    [document] = structsum.read(path)
    lines = structsum.summarize(document, query="moor a boat", **budget).text.split("\n")
    has_lead_in = lead_in.removeprefix("- ") in lines
    assert has_lead_in == any(line.startswith("Moor") for line in lines)
    assert has_lead_in or budget == {"sentences": 1}


@pytest.mark.parametrize("heading", ["Conclusion", "6. Executive summary", "PURPOSE"])
def test_a_section_that_sums_up_a_long_document_counts(heading):
    verdict = "We advise the board to rebuild the badly worn harbour at Denby next winter."
    sections = [f"The {a}\n\n{about(a, b)}" for a, b in zip(TOPICS[:4], TOPICS[4:8], strict=True)]
    text = "\n\n".join([*sections, f"{heading}\n\n{verdict}"])
    assert verdict in structsum.summarize(text).text
    assert verdict not in structsum.summarize(text.replace(heading, "Board")).text


@pytest.mark.parametrize("heading", ["Abstract", "Executive summary", "Zusammenfassung"])
def test_a_conclusion_does_not_count_beside_a_summary_that_it_would_repeat(heading):
    verdict = "We advise the board to rebuild the badly worn harbour at Denby next winter."
    body = [f"The {a}\n\n{about(a, b)}" for a, b in zip(TOPICS[:4], TOPICS[4:8], strict=True)]
    text = "\n\n".join([f"{heading}\n\n{about(TOPICS[8])}", *body, f"Conclusion\n\n{verdict}"])
    assert verdict not in structsum.summarize(text).text
    assert verdict in structsum.summarize(text.replace(heading, "Board")).text


@pytest.mark.parametrize(
    "signpost",
    [
        "Below, we set out what dredging the harbour in May means for the ferry.",
        "As we shall explain, the harbour cannot be dredged while the ferry sails.",
        "The ferry's last sailings before the harbour is dredged are in the table below.",
        "The rest of this paper on dredging the harbour is about the ferry.",
    ],
)
def test_a_signpost_to_the_rest_of_the_document_is_not_chosen(signpost):
    assert structsum.summarize(f"{signpost} {PROSE}", sentences=2).text == PROSE


def terms_of(text):
    summary = structsum.summarize(text, ratio=1, explain=True)
    return {each.name for reasons in summary.explanation for each in reasons.contributions}


@pytest.mark.parametrize("asker", ["Gazette", "Q", "Ada Quill"])
def test_the_last_answer_of_an_interview_is_no_ending(asker):
    turns = "\n\n".join(f"{asker}: What of the {x}?\n\nBo: {about(x)}" for x in TOPICS[:3])
    assert "thread_ending" in terms_of(turns)
    assert "thread_ending" not in terms_of(f"{PROSE}\n\n{turns}")
    assert "thread_ending" in terms_of(f"{PROSE}\n\n{turns}".replace("?", "."))


def test_a_cover_does_not_count():
    cover = "This survey of the harbour was printed for the harbour board by a yard in Denby."
    body = f"Summary\n\n{about(*TOPICS[:2])}\n\nThe rest\n\n{about(*TOPICS[2:8])}"
    contents = "Summary . . . . . . . 2"
    text = f"{cover}\n\n{contents}\n\n" + body.replace("week. ", "week.\n\n")
    assert cover not in structsum.summarize(text).text


def test_a_larger_budget_spreads_over_the_sections():
    text = "\n\n".join(
        f"The {a}\n\n{about(a, b)}" for a, b in zip(TOPICS[:6], TOPICS[6:], strict=True)
    )
    assert len({each.section for each in structsum.summarize(text, sentences=6).sentences}) == 6


@pytest.mark.parametrize(
    "ending",
    [
        "Ann: I replaced the certificate, and logins work again.",
        "Ann: We rolled back the release, which restored logins.\nBo: Great, thanks Ann!",
        "Cy: Closing this, since our supplier has withdrawn the product.\nBo: Shall I tell sales?",
    ],
)
def test_a_summary_of_a_thread_says_how_it_ended(ending):
    start = (
        "Ann: Hello everyone. The login server is down and customers cannot reach their accounts.\n"
        "Bo: Yes, the login server is down for customers in every region.\n"
        "Ann: The login server is still down, and customers are calling.\nBo: Okay, right.\n"
    )
    first, last = structsum.summarize(start + ending, sentences=2).sentences
    assert "login server is down" in first.text
    assert last.text in ending.split("\n")[0]


def test_greetings_and_filler_are_not_chosen():
    talk = f"Ann: Good morning, everyone. Thanks for joining.\nBo: Um, yeah, okay. {PROSE}\n"
    talk += "Ann: Thanks, Bo. See you soon."
    assert structsum.summarize(talk, sentences=5).text == f"Bo: {PROSE}"


@pytest.mark.parametrize("figure", ["4.1 million", "forty", "12,500"])
def test_a_figure_is_given_once(figure):
    text = (
        f"Denby harbour landed {figure} crates of fish last year. "
        f"A survey by county officials counted {figure} crates leaving Denby harbour by road. "
        "Skippers want a deeper harbour for their larger boats."
    )
    assert structsum.summarize(text, sentences=2).text.count(figure) == 1


@pytest.mark.parametrize(
    "versions",
    [
        ["There were no injuries.", "There were two injuries.", "There were forty injuries."],
        ["The crew found a leak in the tank.", "The crew found no leak in the tank."],
        [
            "Repairs to the shed will cost 900 pounds.",
            "Repairs to the shed will cost 90,000 pounds.",
        ],
        ["The alarm in the shed was working.", "The alarm in the shed was not working."],
    ],
)
def test_a_digest_hides_no_report_that_differs_in_a_figure_or_a_no(versions):
    form = "A fire broke out in a shed at Denby harbour on Monday night. {} " + about("pumps")
    for order in itertools.permutations(versions):
        reports = [form.format(version) for version in (*order, order[0])]
        lines = structsum.load("general").digest(reports, sentences=3).text.split("\n")
        assert [lines.count(version) for version in versions] == [1] * len(versions)


def test_a_last_question_counts_alike_whatever_document_comes_next():
    turns = [f"{name}: {about(x)}" for name, x in zip(["Ann", "Bo"] * 2, TOPICS[:3], strict=False)]
    thread = "\n\n".join([PROSE, *turns]) + " Shall I tell the board?"
    general = structsum.load("general")
    together, _ = general.summarize_many([thread, "\n".join(turns)], ratio=1, explain=True)
    names = {each.name for reasons in together.explanation for each in reasons.contributions}
    assert "thread_ending" in terms_of(thread)
    assert "thread_ending" in names
