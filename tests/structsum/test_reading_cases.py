"""Small model-written inputs, each of a kind that readers have got wrong, and the right result."""

import json
from pathlib import Path

import pytest

import structsum
from structsum.core.folding import folded
from tests.support.reading import quotable

FOLDER = Path(__file__).parents[1] / "cases"
CASES = list(map(json.loads, (FOLDER / "reading.jsonl").read_bytes().splitlines()))


def cases(kind):
    own = [case for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize("case", own, ids=lambda case: case["name"])


def document_of(case):
    if "text" in case:
        return structsum.Document(case["text"])
    [document] = structsum.read(FOLDER / case["file"])
    return document


def sentences_of(document):
    return [folded(each.text) for each in structsum.load("lead").score(document)]


@cases("quotable")
def test_what_may_be_quoted(case):
    document = document_of(case)
    text = rest = quotable(document)
    for passage in case.get("contains", []):
        assert passage in rest
        rest = rest.partition(passage)[2]
    assert [passage for passage in case.get("lacks", []) if passage in text] == []
    if "expect" in case:
        # A summary's line breaks are spaces here, and Japanese has none between its sentences.
        assert text.replace("。 ", "。") == " ".join(case["expect"])
    if "sentence_count" in case:
        assert len(sentences_of(document)) == case["sentence_count"]


@cases("split")
def test_sentences(case):
    assert sentences_of(document_of(case)) == case["expect"]


@cases("rouge")
def test_rouge(case):
    assert structsum.rouge(case["text"], case["reference"])["rouge1"].fmeasure == 1
