import re
from functools import reduce
from importlib import import_module
from pathlib import Path


def test_every_function_that_the_page_names_exists():
    page = (Path(__file__).parents[1] / "docs" / "papers.md").read_text()
    places = re.findall(r"`([\w/]+)\.py: ([\w.]+)`", page)
    assert len(places) >= 10
    for path, name in places:
        reduce(getattr, name.split("."), import_module("structsum." + path.replace("/", ".")))
