"""A job's flags, which are the fields of its configuration. Its docstring gives their help."""

import argparse
import inspect
import re
from dataclasses import MISSING, Field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from pipelines.config import HELD_AS, BudgetConfig, JobConfig, Paths
from structsum.cli.flags import Parser, add_budget_flags
from structsum.cli.input_flags import SEVERAL, add_input_flags
from structsum.corpus.options import ReadOptions
from structsum.storage.files import AnyPath

Config = TypeVar("Config", bound=JobConfig)

_ARGUMENT = re.compile(r"^    (\w+): (.*(?:\n        .*)*)", re.MULTILINE)  # under `Args:`


def parser_for(kind: type[JobConfig], parser: Parser, require: bool = True) -> Parser:
    """The parser, with a flag for each field. Any that it does not know are Beam's.

    Args:
        kind: The configuration.
        parser: A new one.
        require: Whether a field with no default must be given.
    """
    described = dict(_ARGUMENT.findall(inspect.getdoc(kind) or ""))
    in_groups = {each.name for shared in (ReadOptions, BudgetConfig) for each in fields(shared)}
    by_name = {each.name: each for each in fields(kind)}
    for name in [*described, *sorted(by_name.keys() - described.keys())]:
        if name in by_name and name not in (*in_groups, "beam_flags"):
            parser.add_argument(
                "--" + name.replace("_", "-"),
                required=require and by_name[name].default is MISSING,
                help=_help(described.get(name, ""), set(by_name)),
                **_values(by_name[name]),
            )
    if issubclass(kind, BudgetConfig):
        add_budget_flags(parser)
    add_input_flags(parser)
    return parser


def config_from(kind: type[Config], args: argparse.Namespace, **more: object) -> Config:
    """The configuration that parsed flags fill in. A flag that was not given keeps its default."""
    flags: dict[str, Any] = vars(args) | more
    return kind(**{f.name: flags[f.name] for f in fields(kind) if flags.get(f.name) is not None})


def _values(field: Field) -> dict[str, Any]:
    """What a field's flag takes, as keywords of `add_argument`. The field checks the range."""
    kinds = {field.type, *get_args(field.type)}
    kinds |= {inner for kind in kinds for inner in get_args(kind)}
    if field.type is bool:
        return {"action": "store_true"}
    if literal := next((kind for kind in kinds if get_origin(kind) is Literal), None):
        return {"choices": get_args(literal)}
    if int in kinds:
        return {"type": int, "metavar": "N"}
    named = {"metavar": "PATH"} if field.type in (AnyPath, AnyPath | None, Paths) else {}
    return named | (SEVERAL if HELD_AS.get(field.type) == tuple[str, ...] else {})


def _help(description: str, names: set[str]) -> str:
    """A field's description, in which the names of fields are those of their flags."""
    text = re.sub(
        r'`"?([^`"]+)"?`',
        lambda code: "--" + code[1].replace("_", "-") if code[0][1:-1] in names else code[1],
        description.removeprefix("Whether to ").removesuffix("."),
    )
    return text[:1].lower() + text[1:].replace("%", "%%")
