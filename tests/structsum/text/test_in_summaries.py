"""What the splitter and the tokenizer find reaches features, summaries and ROUGE."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import structsum
from structsum.features import layout
from structsum.features.featurizer import featurize
from structsum.features.sets import FAMILIES
from structsum.text import endings

TYPED = (Path(__file__).parents[2] / "cases/typed_text.jsonl").read_bytes().splitlines()
REPORT = "The river burst its banks on Monday. Four hundred homes were flooded. Crews came at dawn."


@pytest.mark.parametrize(
    "case",
    [case for case in map(json.loads, TYPED) if case["kind"] == "rouge"],
    ids=lambda case: case["name"],
)
def test_rouge_is_blind_to_the_unicode_form(case):
    scores = structsum.rouge(case["text"], case["reference"])
    assert scores["rouge1"].fmeasure == case["expect"]["rouge1_f"]


@pytest.mark.parametrize("split_summaries", [False, True])
def test_rouge_counts_the_words_of_a_dateline(split_summaries):
    scores = structsum.rouge("It rose.", "LEEDS (AP) -- It rose.", split_summaries=split_summaries)
    assert scores["rouge1"].recall == scores["rougeLsum"].recall == 0.5


@pytest.mark.parametrize("dateline", ["DENBY, England (Wire) -- ", "(CNN) --\n\n"])
def test_lead_spends_no_sentence_on_a_dateline(dateline):
    summary = structsum.load("lead").summarize(dateline + REPORT, sentences=3)
    assert " ".join(sentence.text for sentence in summary.sentences) == REPORT
    assert summary.sentences[0].start == len(dateline)


def test_a_repeat_in_another_unicode_form_is_picked_once():
    sentence = "The café on the ﬂooded quay closed for the whole summer."
    text = f"{sentence} {unicodedata.normalize('NFKD', sentence)} {REPORT}"
    summary = structsum.summarize(text, sentences=5)
    assert summary.text.count("quay") == 1


@pytest.mark.parametrize(
    "text",
    [
        "They told us. US. The US may act in May. It is IT.",
        "In May the US acted. It may. They told us who it was.",
        "Not us. Not the US.",
    ],
)
def test_a_stem_may_be_a_stop_word_in_one_place_and_content_in_another(text):
    batch = featurize([structsum.Document(text=text, id="a", theme="b")], FAMILIES)
    first_is_content = batch.is_content[batch.unigrams.first_token][batch.unigrams.at]
    assert (first_is_content != batch.is_content).any()
    assert all(np.isfinite(values).all() for values in batch.values.values())
    for name in ("news", "science"):
        assert np.isfinite([each.score for each in structsum.load(name).score(text)]).all()


@pytest.mark.parametrize(
    ("ending", "sentences"),
    [
        (endings.FINISHED, ["It rose.", "雨．", "ዝናብ።", "Անձրև։", "Mud.13,14", 'It is "wet."6']),
        (endings.FINISHED, ["In 1790.[2, 3]", "Mud.[note 3][4]", "In 1790.¹⁻³", "(It rose.)"]),
        (endings.QUESTION, ["Why?", "Why⁇", "لماذا؟", "Πότε θα ανοίξει;"]),
        (endings.UNFINISHED, ["It rose;", "Version 3.12", "Room 12", "12", "Mud[2]", "[2]"]),
    ],
)
def test_features_know_every_ending_that_the_splitter_does(ending, sentences):
    documents = [structsum.Document(text=sentence, id="a") for sentence in sentences]
    batch = featurize(documents, [layout.LAYOUT.name])
    assert batch.values["ending"].tolist() == [ending] * len(sentences)
