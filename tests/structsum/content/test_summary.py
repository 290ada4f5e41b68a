import dataclasses
import json
import sys

import pytest

import structsum
from structsum.content.summary import Sentence, Summary

TEXT = "Ferries <b>cost</b> $5 & $9\x1b now. The council met on Monday to talk about the fares."


def test_to_dict_is_plain_json_with_the_text():
    summary = structsum.summarize(TEXT, explain=True)
    record = summary.to_dict()
    assert json.loads(json.dumps(record)) == record
    assert list(record) == ["status", "summary", "sentences", "risk", "flaws", "explanation"]
    assert record["summary"] == summary.text


def test_a_notebook_shows_the_sentences_in_order_and_as_text():
    page = structsum.summarize(TEXT, model="lead")._repr_html_()
    assert page.index(r"&lt;b&gt;cost&lt;/b&gt; $5 &amp; $9\x1b now.") < page.index("The council")
    assert "nothing_fits" in structsum.summarize(TEXT, model="lead", words=1)._repr_html_()


def test_every_kind_of_white_space_is_folded():
    spaces = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    for space in [*spaces, "  "]:
        for text in (f"It{space}rained.", f"{space}It rained.{space}"):
            assert Summary((Sentence(0, 0, len(text), text, 0.0, 1),)).text == "It rained."


def test_a_sentence_is_a_frozen_dataclass():
    sentence = Sentence(index=1, start=11, end=14, text="Oh.", score=0.5, rank=2)
    assert dataclasses.astuple(sentence) == (1, 11, 14, "Oh.", 0.5, 2, *[None] * 5)
    assert dataclasses.replace(sentence, document=3) == Sentence(1, 11, 14, "Oh.", 0.5, 2, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        sentence.rank = 1
