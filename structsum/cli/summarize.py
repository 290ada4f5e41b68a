"""Print the summary of each text, web page, PDF or other document, or of standard input."""

import argparse
import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from structsum.cli.blocks import block_lines, block_records
from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser, add_budget_flags, add_language_flag, budget_from
from structsum.cli.input_flags import add_document_flags, read_options
from structsum.cli.progress import counted
from structsum.content.document import Document, with_query
from structsum.content.summary import EMPTY_DOCUMENT, RISKY, Summary
from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.single import STANDARD_INPUT, read_document

if TYPE_CHECKING:
    from structsum.model.model import Model
    from structsum.selection.budget import Budget

_CONTRIBUTIONS_SHOWN = 5

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_summarize, argv)


def _parser() -> Parser:
    parser = Parser("summarize", __doc__, "structsum summarize article.txt --words 60")
    flag = parser.add_argument
    flag("files", nargs="*", metavar="FILE", help="one document each; - is standard input")
    flag("--model", help="a built-in name, such as news, science or lead, or a model file")
    flag("--json", action="store_true", help="print one summary record a line")
    flag("--explain", action="store_true", help="say why each sentence was chosen")
    flag("--query", metavar="TEXT", help="a question or some keywords to answer")
    flag("--together", action="store_true", help="print one digest of all the files")
    flag("--blocks", action="store_true", help="show how each file is read, and no summary")
    flag("--keep-text", action="store_true", help="with --json, add the text that offsets are into")
    add_language_flag(parser, "the model's own")
    add_budget_flags(parser)
    add_document_flags(parser)
    return parser


def _summarize(argv: Sequence[str]) -> int:
    args = _parser().parse_intermixed_args(argv)
    if not args.files and sys.stdin.isatty():
        raise UsageError("name a file to summarize, or pipe a text in")
    if args.keep_text and (args.together or not args.json):
        raise UsageError("--keep-text adds to a file's record: give --json, and not --together")
    unread: list[str] = []
    if args.blocks:
        _print_blocks(_documents(args, unread), args)
    else:
        from structsum.api import DEFAULT_MODEL, load

        model = load(DEFAULT_MODEL if args.model is None else args.model)
        print_all = _print_digest if args.together else _print_summaries
        print_all(model, with_query(args.query, _documents(args, unread)), args)
    return FAILED if unread else DONE


def _documents(args: argparse.Namespace, unread: list[str]) -> Iterator[Document]:
    """A file that cannot be read is reported and added to `unread`, and the others go on."""
    options = read_options(args)
    paths = args.files or [STANDARD_INPUT]
    # On a terminal, the summaries show how far it is.
    is_silent = args.together or not sys.stdout.isatty()
    for path in counted(paths, "files", len(paths)) if is_silent else paths:
        try:
            yield read_document(path, options)
        except StructsumError as error:
            log.error("%s", error)
            unread.append(path)


def _print_blocks(documents: Iterable[Document], args: argparse.Namespace) -> None:
    for document in documents:
        if args.json:
            print(json.dumps(_record(document, {"blocks": block_records(document)}, args)))
            continue
        if len(args.files) > 1:
            print(printable(f"==> {document.id} <=="))
        for line in block_lines(document):
            print(printable(line))


def _record(document: Document, own: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    title = {"title": document.title} if document.title else {}
    text = {"text": document.text} if args.keep_text else {}
    return {"id": document.id, **title, **own, "source": document.source, **text}


def _print_summaries(
    model: "Model", documents: Iterable[Document], args: argparse.Namespace
) -> None:
    budget, summarizer = model.budget_for(budget_from(args)), model.in_language(args.language)
    for document in documents:
        [summary] = summarizer.summaries_at(budget, [document], args.explain)
        _warn_of_unquoted(document)
        if args.json:
            record = _record(document, summary.to_dict(), args)
            print(json.dumps(record | {"model_id": model.model_id}))
            continue
        if len(args.files) > 1:
            print(printable(f"==> {document.id} <=="))
        _print_text(document.id, summary, budget)


def _warn_of_unquoted(document: Document) -> None:
    from structsum.features.featurizer import featurize
    from structsum.runs.text_totals import mostly_unquotable

    if mostly_unquotable(featurize([document], ())).any():
        log.warning("%s: most of its text may not be quoted; --blocks shows why", document.id)


def _print_digest(model: "Model", documents: Iterable[Document], args: argparse.Namespace) -> None:
    from structsum.model.digesting import digest_record

    budget, summarizer = model.digest_budget(budget_from(args)), model.in_language(args.language)
    if not (group := list(documents)):
        return
    digest = summarizer.digest_at(budget, group, args.explain)
    if args.json:
        print(json.dumps({**digest_record(digest, group), "model_id": model.model_id}))
    else:
        _print_text("the digest", digest, budget, [document.id for document in group])


def _print_text(name: str, summary: Summary, budget: "Budget", ids: Sequence[str] = ()) -> None:
    if not summary.sentences:
        is_empty = summary.status == EMPTY_DOCUMENT
        why = "there is no text" if is_empty else f"no sentence fits in {budget}"
        log.warning("%s: %s", name, why)
    elif summary.query_matched is False:
        log.warning("%s: the query matches nothing, so this is the plain summary", name)
    if summary.sentences and summary.risk >= RISKY:
        flaws = "".join(f"; {flaw}" for flaw in summary.flaws)
        log.warning("%s: the summary may not read well (risk %.2f%s)", name, summary.risk, flaws)
    for line in _lines(summary, ids):
        print(printable(line))


def _lines(summary: Summary, ids: Sequence[str]) -> Iterator[str]:
    """A digest's sentences end with the ids of their documents."""
    lines = summary.text.split("\n")
    for index, sentence in enumerate(summary.sentences):
        cited = "" if sentence.document is None else f" [{ids[sentence.document]}]"
        yield lines[index] + cited
        if summary.explanation is None:
            continue
        reasons = summary.explanation[index]
        shown = reasons.contributions[:_CONTRIBUTIONS_SHOWN]
        rest = reasons.contributions[_CONTRIBUTIONS_SHOWN:]
        yield f"    index {sentence.index}, rank {sentence.rank}, score {sentence.score:.3f}"
        yield from (f"    {each.value:+8.3f}  {each.name}" for each in shown)
        if rest:
            yield f"    {sum(each.value for each in rest):+8.3f}  {len(rest)} others"
        if words := reasons.expected_words:
            yield "    expected: " + ", ".join(f"{w.word} {w.probability:.0%}" for w in words)
        yield ""
