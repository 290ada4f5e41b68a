"""Small model-written mail, subtitles, slides and archives, with what may be quoted from each."""

import json
import re
from pathlib import Path

import pytest

import structsum
from tests.support.reading import quotable

FOLDER = Path(__file__).parents[2] / "cases"
CASES = list(map(json.loads, (FOLDER / "formats.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_gives_its_sentences(case):
    documents = list(structsum.read(FOLDER / case["file"]))
    text = quotable(*documents)
    assert re.search(".*".join(map(re.escape, case["contains"])), text)
    assert [each for each in case["lacks"] if each in text] == []
    sentences = structsum.summarize(documents[0], model="lead", sentences=99).sentences
    found = {
        "documents": len(documents),
        "title": documents[0].title,
        "speakers": [sentence.speaker for sentence in sentences],
        "times": [sentence.time for sentence in sentences],
    }
    assert found == {name: case.get(name, value) for name, value in found.items()}
