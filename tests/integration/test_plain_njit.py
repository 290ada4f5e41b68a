"""On a release of numba that is not tested, the kernels are compiled by plain `njit`."""

import json
import subprocess
import sys

import numpy as np
import pytest

from tests.pinned.observed import MODELS, picks_of
from tests.support.manual import ROOT

pytestmark = pytest.mark.integration

PROGRAM = """
import json, sys, numba
numba.__version__ = "0.999.0"
from tests.pinned.observed import MODELS, picks_of
print(json.dumps({name: picks_of(load()) for name, load in MODELS.items()}))
assert "structsum.kernels.compiler" not in sys.modules
"""


def test_the_picks_are_the_same(tmp_path, monkeypatch):
    expected = {name: picks_of(load()) for name, load in MODELS.items()}
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    plain = json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT))
    for name in MODELS:
        for ours, theirs in zip(expected[name], plain[name], strict=True):
            assert [index for index, _ in ours] == [index for index, _ in theirs]
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
