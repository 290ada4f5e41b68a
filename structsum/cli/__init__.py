"""The `structsum` command: a table of commands, each imported when it is called."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from structsum.cli.command import DONE, run_command
from structsum.core.errors import UsageError
from structsum.version import __version__


class Command(NamedTuple):
    module: str
    purpose: str
    example: str


COMMANDS = {
    "summarize": Command(
        "structsum.cli.summarize",
        "print the summary of a few files, or of standard input",
        "article.txt --sentences 3",
    ),
    "demo": Command(
        "jobs.demo",
        "featurize, train and predict on a small corpus of papers",
        "--output structsum-demo",
    ),
    "featurize": Command(
        "pipelines.featurize",
        "turn a corpus into Parquet features, on Beam",
        "--input train.jsonl --output features",
    ),
    "train": Command(
        "jobs.train",
        "learn a model from reference summaries, on Ray",
        "--features features --output desk.model --sentences 3",
    ),
    "predict": Command(
        "pipelines.predict",
        "summarize a corpus and report the quality, on Beam",
        "--input articles/ --model desk.model --output summaries",
    ),
    "nightly": Command(
        "jobs.nightly",
        "predict for each recent date whose input is new or changed",
        "--config nightly.toml",
    ),
    "experiment": Command(
        "jobs.experiment",
        "compare methods by cross-validation or on a test set",
        "--input corpus.jsonl --output comparison --folds 10",
    ),
    "rouge": Command(
        "structsum.cli.rouge",
        "score summaries against references",
        "--candidates ours.txt --references theirs.txt",
    ),
    "inspect": Command(
        "structsum.cli.inspect",
        "describe a model or an output folder",
        "desk.model",
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_dispatch, argv)


def _dispatch(argv: Sequence[str]) -> int:
    name, *arguments = argv or ["--help"]
    if name in COMMANDS:
        return import_module(COMMANDS[name].module).main(arguments)
    if name in ("-h", "--help"):
        print(_help())
    elif name == "--version":
        print(f"structsum {__version__}")
    else:
        raise UsageError(f"unknown command {name!r}; choose one of {', '.join(COMMANDS)}")
    return DONE


def _help() -> str:
    entries = [
        f"  {name:<11} {command.purpose}\n{'':<16}structsum {name} {command.example}"
        for name, command in COMMANDS.items()
    ]
    return "\n".join(
        [
            "usage: structsum COMMAND [FLAGS]\n",
            "Extractive summaries, learned from your own references.\n",
            *entries,
            "\n`structsum COMMAND --help` lists a command's flags; `--version` prints the version.",
        ]
    )
