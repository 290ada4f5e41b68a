"""The `structsum` command: a table of commands, each imported when it is called."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from structsum.cli.command import DONE, run_command
from structsum.core.errors import StructsumError, UsageError
from structsum.core.optional import FULL_INSTALL
from structsum.version import __version__

ENTRY_POINTS = "structsum.commands"


class Command(NamedTuple):
    purpose: str
    example: str
    module: str | None = None  # one that needs Beam or Ray has none, and is an entry point


COMMANDS = {
    "summarize": Command(
        "print the summary of a few files, or of standard input",
        "article.txt --sentences 3",
        module="structsum.cli.summarize",
    ),
    "demo": Command(
        "featurize, train and predict on a small corpus of papers",
        "--output structsum-demo",
    ),
    "review": Command(
        "write a page on which a person picks sentences to train on",
        "--input articles/ --documents 40 --output review.html",
        module="structsum.cli.review",
    ),
    "featurize": Command(
        "turn a corpus into Parquet features, on Beam or Ray",
        "--input train.jsonl --output features",
    ),
    "train": Command(
        "learn a model from reference summaries, on Ray",
        "--features features --output desk.model --sentences 3",
    ),
    "predict": Command(
        "summarize a corpus and report the quality, on Beam or Ray",
        "--input articles/ --model desk.model --output summaries",
    ),
    "nightly": Command(
        "predict for each recent date whose input is new or changed",
        "--config nightly.toml",
    ),
    "export": Command(
        "write a run's summaries as an XLSX or CSV sheet",
        "summaries summaries.xlsx",
        module="structsum.cli.export",
    ),
    "compare": Command(
        "say whether a new model is better than the one in use",
        "--input test.jsonl --models old.model new.model --output verdict",
        module="structsum.cli.compare",
    ),
    "experiment": Command(
        "compare methods by cross-validation or on a test set",
        "--input corpus.jsonl --output comparison --folds 10",
    ),
    "rouge": Command(
        "score summaries against references",
        "--candidates ours.txt --references theirs.txt",
        module="structsum.cli.rouge",
    ),
    "inspect": Command(
        "describe a model or an output folder",
        "desk.model",
        module="structsum.cli.inspect",
    ),
    "compile": Command(
        "compile ahead what a first run would, where no wheel brought it",
        "--portable",
        module="structsum.cli.compile",
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_dispatch, argv)


def _dispatch(argv: Sequence[str]) -> int:
    name, *arguments = argv or ["--help"]
    if name in COMMANDS:
        return _main_of(name)(arguments)
    if name in ("-h", "--help"):
        print(_help())
    elif name == "--version":
        print(f"structsum {__version__}")
    else:
        raise UsageError(f"unknown command {name!r}; choose one of {', '.join(COMMANDS)}")
    return DONE


def _main_of(name: str) -> Callable[[Sequence[str]], int]:
    if module := COMMANDS[name].module:
        return import_module(module).main
    from importlib.metadata import entry_points  # only now: the import alone would slow --help

    for entry_point in entry_points(group=ENTRY_POINTS, name=name):
        return entry_point.load()
    raise StructsumError(f"`structsum {name}` needs Beam and Ray; {FULL_INSTALL}")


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
