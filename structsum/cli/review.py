"""Write a page on which a person picks sentences, and so makes references to train on."""

import argparse
import logging
from collections.abc import Sequence

from structsum.api import DEFAULT_MODEL, load
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import Parser, add_budget_flags, add_language_flag, at_least, budget_from
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.cli.progress import counted
from structsum.content.document import Document, Reject
from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_files
from structsum.reports.review_documents import review_documents
from structsum.reports.review_page import review_page
from structsum.reports.review_sample import draw_sample
from structsum.runs.rejects import RejectCounts
from structsum.storage.files import exists, is_folder, write_bytes
from structsum.storage.folders import real_path
from structsum.storage.listing import list_files, would_list

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_review, argv)


def _review(argv: Sequence[str]) -> int:
    args = _parse(argv)
    options = read_options(args)
    _check_output(args)
    model = load(args.model).in_language(args.language)
    budget = model.budget_for(budget_from(args))
    sample, rejects = _sample(args, options)
    warnings = [*rejects.damage_warnings(), *rejects.row_warnings()]
    for warning in warnings:
        log.warning("%s", warning)
    if not sample:
        raise StructsumError("no document with two or more sentences to choose from could be read")
    if len(sample) < args.documents:
        log.warning(
            "the page has %d of the %d documents that were asked for: the input has no other "
            "texts of two or more sentences",
            len(sample),
            args.documents,
        )
    page = review_page(review_documents(sample, model, budget), model.language, warnings)
    _check_output(args)  # again, since reading a corpus can take long
    write_bytes(args.output, page)
    print(printable(f"{len(sample):,} to review: open {args.output} in a browser"))
    return PUBLISHED_WITH_PROBLEMS if rejects.damage else DONE


def _sample(args: argparse.Namespace, options: ReadOptions) -> tuple[list[Document], RejectCounts]:
    rejects = RejectCounts()

    def count_reject(reject: Reject) -> None:
        nonlocal rejects
        rejects += RejectCounts.of([reject])

    documents = read_files(list_files(args.input, exclude=options.exclude), options, count_reject)
    sample = draw_sample(counted(documents, "documents"), args.documents, args.seed)
    return sample, rejects


def _check_output(args: argparse.Namespace) -> None:
    output = args.output
    if is_folder(output) or not output.lower().endswith((".html", ".htm")):
        raise UsageError(f"--output {output!r} must name a file that ends in .html")
    for path in args.input:
        if real_path(path) == real_path(output) or would_list(path, output):
            raise UsageError(f"the input {path} includes {output}; put --output somewhere else")
    if exists(output) and not args.overwrite:
        raise UsageError(
            f"{output} exists, and any work on that page opens only with it; "
            "name another file, or give --overwrite"
        )


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    example = "structsum review --input articles/ --documents 40 --output review.html"
    parser = Parser("review", __doc__, example)
    flag = parser.add_argument
    flag("--input", required=True, metavar="PATH", help="files, folders, globs, URLs", **SEVERAL)
    flag("--output", required=True, metavar="FILE", help="the .html file to write")
    flag("--documents", type=at_least(1), default=40, metavar="N", help="how many (default: 40)")
    flag(
        "--model",
        default=DEFAULT_MODEL,
        help=f"whose picks are marked at first (default: {DEFAULT_MODEL})",
    )
    flag("--seed", type=at_least(0), default=0, metavar="N", help="draws another sample")
    flag("--overwrite", action="store_true", help="replace the file, if there is one")
    add_language_flag(parser, "the model's own")
    add_budget_flags(parser)
    add_input_flags(parser)
    return parser.parse_args(argv)
