"""A night's configuration file: predict's flags, with a look-back and limits."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from pipelines.predict import Prediction, predict_parser
from structsum.core.errors import UsageError
from structsum.evaluation.run_limits import Limits
from structsum.storage.files import read_bytes

DATE = "{date}"


class Config(NamedTuple):
    prediction: Prediction
    lookback_days: int
    limits: Limits


class _OwnKeys(msgspec.Struct):
    lookback_days: Annotated[int, msgspec.Meta(ge=0, le=3660)] = 0
    limits: Limits = Limits()
    beam: dict[str, Any] = {}


def read_config(path: str) -> Config:
    try:
        keys = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        own = msgspec.convert(keys, _OwnKeys)
        flags = {
            key.replace("_", "-"): value
            for key, value in ({"samples": 0} | keys).items()  # reports get mailed around
            if key not in _OwnKeys.__struct_fields__
        }
        _check(flags)
        prediction = Prediction([*_arguments(flags), *_arguments(own.beam, repeat_flag=True)])
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UsageError(f"{path} is not a valid configuration: {error}") from error
    except UsageError as error:
        raise UsageError(f"in {path}: {error}") from error
    return Config(prediction, own.lookback_days, own.limits)


def _check(flags: Mapping[str, Any]) -> None:
    # With every switch on, so that one which predict lacks is refused even when it is false.
    switched_on = {key: value is False or value for key, value in flags.items()}
    if unknown := predict_parser().parse_known_args(list(_arguments(switched_on)))[1]:
        own = ", ".join(_OwnKeys.__struct_fields__)
        raise UsageError(f"{unknown[0]} is no flag of `structsum predict`, nor one of {own}")
    for key in ("input", "features", "output"):
        if key in flags and DATE not in str(flags[key]):
            raise UsageError(f"{key} must hold {DATE}, so that each date has its own")


def _arguments(keys: Mapping[str, Any], repeat_flag: bool = False) -> Iterator[str]:
    """Keys as flags. Our flags take a list after them; Beam's are repeated for each value."""
    for key, value in keys.items():
        if isinstance(value, bool):
            yield from [f"--{key}"] if value else []
        elif not isinstance(value, list):
            yield f"--{key}={value}"
        elif repeat_flag:
            yield from (f"--{key}={each}" for each in value)
        elif value:
            yield from (f"--{key}", *map(str, value))
