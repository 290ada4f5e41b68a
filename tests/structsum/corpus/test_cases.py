"""Small invented files of kinds that users have, each with the texts that it must give."""

import json
from pathlib import Path

import pytest

from structsum.corpus.reading import read

FOLDER = Path(__file__).parent / "cases"
CASES = list(map(json.loads, (FOLDER / "expected.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_gives_its_texts(case):
    documents = read(FOLDER / case["file"], **case.get("options", {}))
    assert [document.text for document in documents] == case["expect"]
