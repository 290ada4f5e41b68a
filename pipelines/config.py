"""What the batch jobs' configurations share. Each field is a flag, with `_` for `-`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import PurePath
from typing import Annotated, Any

import msgspec

from structsum.api import BUILT_IN
from structsum.core.errors import UsageError
from structsum.corpus.options import ReadOptions
from structsum.selection.budget import Budget
from structsum.storage.files import AnyPath

Paths = AnyPath | Sequence[AnyPath]
Names = Sequence[str]
Count = Annotated[int, msgspec.Meta(ge=0)]

# A field takes a `Path` for a string, and one value for a list. This is what it then holds.
HELD_AS: dict[Any, Any] = {
    AnyPath: str,
    AnyPath | None: str | None,
    Paths: tuple[str, ...],
    Names: tuple[str, ...],
}
_MODELS = ("model", "init")  # the fields that take a built-in model's name too


@dataclass(frozen=True, kw_only=True)
class JobConfig(ReadOptions):
    """What every job takes: the keywords of `structsum.read`, its paths, and where to run."""

    input: Paths = ()
    output: AnyPath
    workers: Annotated[int, msgspec.Meta(ge=1)] | None = None
    ray_address: str | None = None

    def __post_init__(self) -> None:
        of_reading = {field.name for field in fields(ReadOptions)}
        for field in fields(self):
            if field.name not in of_reading:
                value = getattr(self, field.name)
                if field.name in _MODELS and isinstance(value, PurePath) and str(value) in BUILT_IN:
                    value = f"./{value}"  # a Path drops the ./ that tells a file from a name
                value = checked(field.name, value, field.type)
                object.__setattr__(self, field.name, value)
        super().__post_init__()

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{each.name: getattr(self, each.name) for each in fields(ReadOptions)})


@dataclass(frozen=True, kw_only=True)
class PipelineConfig(JobConfig):
    """What featurize, predict and nightly take besides."""

    overwrite: bool = False
    runner: str = "DirectRunner"
    beam_flags: Names = ()


@dataclass(frozen=True, kw_only=True)
class BudgetConfig:
    """The length of a summary, for the jobs that take one."""

    sentences: int | str | None = None
    words: int | None = None
    characters: int | None = None
    ratio: float | None = None

    @property
    def budget(self) -> Budget | None:
        return Budget.of(self.sentences, self.words, self.characters, self.ratio)


def checked(name: str, value: object, annotation: Any) -> Any:
    """A field's value as it is held. One of the wrong type or range is a wrong call."""
    kind = HELD_AS.get(annotation, annotation)
    if kind == tuple[str, ...] and isinstance(value, str | os.PathLike | None):
        value = () if value is None else (value,)
    try:
        return msgspec.convert(_plain(value), kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{name} cannot be {value!r:.80}: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
