"""A model that travels to workers by name. Each reads it from shared storage, once."""

from dataclasses import dataclass
from typing import Self

from structsum.api import BUILT_IN, load
from structsum.core.errors import StructsumError
from structsum.model.model import Model
from structsum.storage.files import absolute

_loaded: dict[str, Model] = {}  # by model_id; a forked worker starts with the command's


@dataclass(frozen=True)
class SharedModel:
    name: str
    model_id: str

    @classmethod
    def open(cls, name: str) -> Self:
        model = load(name)
        _loaded[model.model_id] = model
        return cls(name if name in BUILT_IN else absolute(name), model.model_id)

    def get(self) -> Model:
        if self.model_id not in _loaded and self.open(self.name) != self:
            raise StructsumError(
                f"a worker found another model at {self.name}: it was replaced during the run, or "
                "the workers have another version of structsum; run again"
            )
        return _loaded[self.model_id]
