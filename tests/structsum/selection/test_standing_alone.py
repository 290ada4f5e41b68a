"""Summaries that a reader can follow, on model-written texts."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import structsum
from structsum import Document, Model
from structsum.methods import parse_method
from structsum.methods.structsum_cues import STAND_ALONE
from structsum.selection.budget import Budget
from structsum.selection.objective import build_objective
from structsum.selection.selector import select
from tests.support.tiny import CONTENT, articles, batch_of, chosen

RULES = parse_method("structsum").rules
FERRY = "Crews on the Holm ferry walked out on Tuesday over their night shifts."
SHOPS = "Shops in the harbour town had sold out of milk and bread by noon."
TALKS = "The transport minister has called both sides to talks on Thursday."


def picks(lines, scores, budget):
    batch = batch_of([Document(sentences=lines)])
    selection = select(build_objective(np.array(scores, float)), RULES, batch, budget)
    return sorted(chosen(selection.picks, batch)[0])


def boilerplate_in(text):
    batch = batch_of([Document(text)])
    return np.flatnonzero(STAND_ALONE.cues(batch).is_boilerplate).tolist()


@pytest.mark.parametrize(
    "line",
    [
        "By Ada Quill and Tom Brace",
        "By Ada Quill, health correspondent",
        "(Reporting by Ada Quill; editing by Tom Brace)",
        "Photo: the ferry at Skerry pier on Tuesday morning.",
        "Passengers wait on the pier at Skerry (Ada Quill/Getty Images)",
        "Subscribe now for the best reporting from the islands.",
        "Get the islands' news every morning with our newsletter.",
        "READ MORE: How the Holm ferry became the dearest crossing.",
        "Copyright 2026 Holm Gazette.",
        "Tom Brace in Skerry contributed to this report.",
        "ADVERTISEMENT",
    ],
)
def test_boilerplate_is_known(line):
    assert boilerplate_in(f"{FERRY}\n\n{line}\n\n{SHOPS}") == [1]


@pytest.mark.parametrize(
    "line",
    [
        "By Monday he was in Paris.",
        "By noon the harbour was full of fishing boats.",
        "Photos, letters and maps were lost in the flood.",
        "Getty Images bought a rival agency for two billion dollars.",
        "Following US sanctions, the line sold two of its ships.",
        "Advertisers fled the paper after the strike.",
        "Advertising rose by a tenth in May.",
        "Subscribers were promised their money back.",
        "Reading the report, the minister changed her mind.",
        "Copyright law has not kept up with the trade.",
        "Higher fares contributed to the anger on the island.",
    ],
)
def test_prose_is_neither_left_out_nor_penalized_as_boilerplate(line):
    assert boilerplate_in(f"{FERRY}\n\n{line}\n\n{SHOPS}") == []
    for folder in ("models", "version-2"):
        model = Path(__file__).parents[2] / "stored" / folder / "structsum.model"
        penalties = structsum.load(model).content.scorer.penalties
        assert penalties.of(batch_of([Document(line)]))[0] < penalties.boilerplate


def test_a_caption_goes_with_its_credit():
    caption = "Passengers wait on the pier at Skerry on Tuesday. Photograph: Ada Quill"
    assert boilerplate_in(f"{FERRY}\n\n{caption}\n\n{SHOPS}") == [1, 2]


def test_boilerplate_is_left_out_though_there_is_room_unless_it_is_all_there_is():
    call = "Sign up for the best reporting from the islands."
    assert picks([FERRY, call, SHOPS], [0, 9, 0], Budget("sentences", 3)) == [0, 2]
    assert picks([call], [0], Budget("sentences", 3)) == [0]


def test_a_sentence_that_points_back_comes_with_the_one_before_it():
    lines = [FERRY, SHOPS, "Read more: the price of milk", "They expect no deliveries soon.", TALKS]
    assert picks(lines, [2, 0, 0, 9, 1], Budget("sentences", 1)) == [0]
    assert picks(lines, [2, 0, 0, 9, 1], Budget("sentences", 2)) == [1, 3]


def test_neither_the_lead_nor_an_acronym_points_back():
    lines = ["It was the island's first strike in years.", FERRY, "IT staff joined the strike too."]
    assert picks(lines, [5, 0, 9], Budget("sentences", 2)) == [0, 2]


@pytest.mark.parametrize("budget", [Budget("sentences", 3), Budget("words", 20)], ids=str)
def test_no_pick_ever_dangles(budget):
    chance = random.Random(0)
    for _ in range(150):
        openings = chance.choices(["He", "But", "The", "A"], k=8)
        lines = [f"{x} {' '.join(chance.sample(CONTENT, chance.randint(1, 8)))}." for x in openings]
        if len(set(lines)) == len(lines):
            summary = picks(lines, [chance.random() for _ in lines], budget)
            assert all(i - 1 in summary for i in summary if i and openings[i] in ("He", "But"))


def test_a_tight_budget_is_not_padded_with_filler():
    lead = (
        "Crews on the Holm ferry walked out on Tuesday over night shifts, cutting the island of"
        " Holm off from the mainland."
    )
    lines = [
        lead,
        "The Holm ferry crews say that night shifts on the crossing to the mainland are unsafe.",
        "The island of Holm has depended on the ferry and its crews since the storms of 1998.",
        "Nobody answered a knock at one door.",
    ]
    news, document = structsum.load("news"), Document(sentences=lines)
    padding = Model(replace(news.content, rules=RULES.for_training()))
    assert [each.index for each in padding.summarize(document, words=29).sentences] == [0, 3]
    assert Model(replace(news.content, rules=RULES)).summarize(document, words=29).text == lead


def test_the_setting_turns_it_off_and_leaves_the_weights_alone():
    on, off = (structsum.train(articles(8), f"structsum:stand_alone={x}") for x in ("on", "off"))
    text = f"{FERRY} Sign up for the best reporting from the islands."
    assert [len(each.summarize(text).sentences) for each in (on, off)] == [1, 2]
    assert (on.content.scorer.scores_by_feature == off.content.scorer.scores_by_feature).all()
