"""The parser that every command uses, and the flags that several have."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from structsum.core.errors import UsageError

if TYPE_CHECKING:
    from structsum.selection.budget import Budget


class Parser(argparse.ArgumentParser):
    """A command's parser: no abbreviated flags, one-line errors, and an example in its help."""

    def __init__(self, name: str, description: str | None, example: str) -> None:
        super().__init__(
            prog=f"structsum {name}",
            description=description,
            epilog=f"example:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def at_least(lowest: int) -> Callable[[str], int]:
    """The `type` of a flag that takes a whole number."""

    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {lowest} or more")
        return int(text)

    return whole_number


def add_budget_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("length of a summary (one of)")
    flag = group.add_mutually_exclusive_group().add_argument
    flag(
        "--sentences",
        type=lambda text: text if text in ("gold", "auto") else at_least(1)(text),
        metavar="K",
        help="at most K sentences; `auto` is as many as score best, `gold` as each extract has",
    )
    flag("--words", type=at_least(1), metavar="N", help="at most N words")
    flag("--characters", type=at_least(1), metavar="N", help="at most N characters")
    flag("--ratio", type=float, metavar="R", help="at most this share of the document's words")


def budget_from(args: argparse.Namespace) -> Budget | None:
    from structsum.selection.budget import Budget

    return Budget.of(
        sentences=args.sentences, words=args.words, characters=args.characters, ratio=args.ratio
    )


def add_language_flag(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--language",
        metavar="CODE",
        help=f"whose stems and stop words to use, such as de or zh (default: {default})",
    )


def add_rouge_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("ROUGE").add_argument
    flag("--no-stem", dest="stem", action="store_false", help="compare words without stemming")
    flag(
        "--split-summaries",
        action="store_true",
        help="split summaries that hold several sentences on one line, for ROUGE-Lsum",
    )
