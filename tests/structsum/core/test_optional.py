import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from structsum import StructsumError
from structsum.core.optional import EXTRAS, naming_what_to_install

LITE = Path(__file__).parents[3] / "infra/lite/pyproject.toml"


def test_each_message_names_an_extra_that_installs_its_module():
    hook = tomllib.loads(LITE.read_text())["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    distributions = packages_distributions()
    for module, extra in EXTRAS.items():
        assert set(distributions[module]) & set(hook["optional-dependencies"][extra]), module


def test_only_a_known_module_becomes_advice():
    with pytest.raises(StructsumError, match=r"lite\[scipy\]"), naming_what_to_install("this"):
        import_module("scipy.nothing")
    with pytest.raises(ModuleNotFoundError), naming_what_to_install("this"):
        import_module("structsum.nothing")
