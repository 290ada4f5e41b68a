"""A night's configuration, and the TOML file that fills it in."""

import datetime
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields
from typing import Annotated, Any, get_args, get_origin

import msgspec

from pipelines.config import HELD_AS, Count, checked
from pipelines.predict import PredictConfig
from structsum.core.errors import UsageError
from structsum.corpus.conditions import as_conditions
from structsum.runs.limits import Limits
from structsum.storage.files import read_bytes
from structsum.storage.listing import as_paths

DATE = "{date}"


def _yesterday() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(1)


@dataclass(frozen=True, kw_only=True)
class NightlyConfig(PredictConfig):
    """A `PredictConfig` in which each path of `input`, `features` and `output` holds `{date}`.

    Args:
        date: The night's date, or its ISO form. Default: yesterday, in UTC.
        lookback_days: How many dates before it to bring up to date too.
        limits: The limits that each date is held to, by name, as in the TOML file's `[limits]`.
        samples: How many documents to show in report.html. Default: none.
        overwrite: Whether to redo the dates that were made with other settings.

    Raises:
        StructsumError: A value has the wrong type or range, or a path lacks `{date}`.

    Example:
        >>> paths = {"input": "articles/{date}/", "output": "nights/{date}"}
        >>> NightlyConfig(**paths, model="news", limits={"min_documents": 100}).lookback_days
        0
    """

    date: datetime.date = field(default_factory=_yesterday)
    lookback_days: Annotated[int, msgspec.Meta(ge=0, le=3660)] = 0
    limits: Mapping[str, Any] = field(default_factory=dict)
    samples: Count = 0  # reports get mailed around

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("input", "features", "output"):
            for path in as_paths(getattr(self, name) or ()):
                if DATE not in path:
                    raise UsageError(
                        f"{name} must hold {DATE}, so that each date has its own; {path} would be "
                        "the same for every date"
                    )
        _ = self.run_limits  # a wrong one is refused now

    @property
    def run_limits(self) -> Limits:
        return checked("limits", self.limits, Limits)


_KEY_TYPES = {
    each.name: HELD_AS.get(each.type, each.type)
    for each in fields(NightlyConfig)
    if each.name not in ("date", "beam_flags")
}


def read_config(path: str) -> NightlyConfig:
    """The configuration in a TOML file. Its keys are the fields, but for the table `[beam]`."""
    try:
        return _config_of(tomllib.loads(read_bytes(path).decode("utf-8-sig")))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path} is not a valid configuration: {error}") from error
    except UsageError as error:
        raise UsageError(f"in {path}: {error}") from error


def _config_of(keys: dict[str, Any]) -> NightlyConfig:
    beam = checked("beam", keys.pop("beam", {}), dict[str, Any])
    ours = {key: beam.pop(key) for key in list(beam) if key.replace("-", "_") in _KEY_TYPES}
    if isinstance(keys.get("where"), dict):
        keys["where"] = list(as_conditions(keys["where"]))
    values = {}
    for key, value in (keys | ours).items():
        if (name := key.replace("-", "_")) not in _KEY_TYPES:
            raise UsageError(
                f"{key} is no flag of `structsum predict`, nor lookback_days, limits or beam"
            )
        if value != []:
            values[name] = checked(key, _respelled(value, _KEY_TYPES[name]), _KEY_TYPES[name])
    for each in fields(NightlyConfig):
        if each.default is each.default_factory is MISSING and each.name not in values:
            raise UsageError(f"{each.name} is missing")
    return NightlyConfig(**values, beam_flags=list(_beam_flags(beam)))


def _respelled(value: Any, kind: Any) -> Any:
    """As on a command line, `3`, `"3"` and `[3]` are one value. This gives it the field's type."""
    if isinstance(value, bool | dict):
        return value
    values = value if isinstance(value, list) else [value]
    if get_origin(kind) is tuple:
        return [str(each) for each in values]
    if len(values) > 1:
        return value
    text = str(values[0])
    if not {kind, *get_args(kind)} <= {str, type(None), str | None}:
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    return text


def _beam_flags(table: Mapping[str, Any]) -> Iterator[str]:
    """Beam takes its options as flags, and repeats one for each value of a list."""
    for key, value in table.items():
        if isinstance(value, bool):
            yield from [f"--{key}"] if value else []
        else:
            yield from (f"--{key}={v}" for v in (value if isinstance(value, list) else [value]))
