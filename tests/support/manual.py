"""The examples in the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def recipe(heading):
    """The script under a heading of the recipes."""
    page = (ROOT / "docs/recipes.md").read_text()
    return re.search(rf"^## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL | re.MULTILINE)[1]
