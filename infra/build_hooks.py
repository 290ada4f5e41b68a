"""What hatchling does for the two distributions beyond copying their source."""

import sys
import tomllib
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
FULL = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# A name that the root's pyproject.toml does not have fails the build.
REQUIREMENTS = {
    Requirement(line).name: line
    for line in chain(*FULL["optional-dependencies"].values(), FULL["dependencies"])
}
sys.path.insert(0, str(ROOT))


class LiteMetadata(MetadataHookInterface):
    """Give structsum-lite the full package's versions, so that there is one list of them."""

    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = [REQUIREMENTS[name] for name in self.config["dependencies"]]
        metadata["optional-dependencies"] = {
            extra: [REQUIREMENTS[name] for name in names]
            for extra, names in self.config["optional-dependencies"].items()
        }
        metadata["requires-python"] = FULL["requires-python"]
        readme = (ROOT / FULL["readme"]).read_text("utf-8")
        metadata["readme"] = {"text": readme, "content-type": "text/markdown"}


class CompiledKernels(BuildHookInterface):
    """Put into a wheel what `structsum compile --portable` makes with the libraries in `needs`."""

    _scratch: TemporaryDirectory | None = None

    def dependencies(self) -> list[str]:
        from structsum.kernels.numba_version import NEWEST_PYTHON, TESTED_NUMBA

        tested = f"numba=={TESTED_NUMBA}.*; python_version <= '{NEWEST_PYTHON}'"
        return [tested, *(REQUIREMENTS[name] for name in self.config["needs"])]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # its source will change
            return
        from structsum.cli.compile import compile_portable, lack_for_portable_code
        from structsum.kernels.cache_folders import INSTALLED_CACHE

        if lack := lack_for_portable_code():
            self.app.display_warning(f"the wheel holds no compiled code, which needs {lack}")
            return
        self._scratch = TemporaryDirectory()
        if not compile_portable(Path(self._scratch.name)):
            raise RuntimeError("the kernels could not be compiled")
        build_data["force_include"][self._scratch.name] = INSTALLED_CACHE.name
        build_data.update(pure_python=False, infer_tag=True)  # for this Python and this platform

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()
