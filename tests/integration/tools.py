"""What install-tools builds or fetches."""

from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"


def installed(name, by="tests/integration/install-tools"):
    if not (TOOLS / name).exists():
        pytest.fail(f"{TOOLS / name} is missing: run {by}")
    return TOOLS / name
