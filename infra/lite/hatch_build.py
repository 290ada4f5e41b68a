"""Give structsum-lite the full package's versions, so that there is one list of them."""

import tomllib
from itertools import chain
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement


class FromTheRoot(MetadataHookInterface):
    """A name that the root's pyproject.toml does not have fails the build."""

    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root).resolve().parents[1]
        full = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
        lines = chain(*full["optional-dependencies"].values(), full["dependencies"])
        by_name = {Requirement(line).name: line for line in lines}
        metadata["dependencies"] = [by_name[name] for name in self.config["dependencies"]]
        metadata["optional-dependencies"] = {
            extra: [by_name[name] for name in names]
            for extra, names in self.config["optional-dependencies"].items()
        }
        metadata["requires-python"] = full["requires-python"]
        readme = (root / full["readme"]).read_text("utf-8")
        metadata["readme"] = {"text": readme, "content-type": "text/markdown"}
