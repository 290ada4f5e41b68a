"""Print the summary of each text, Markdown, HTML, PDF or DOCX file, or of standard input."""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from structsum.cli.command import DONE, FAILED, run_command
from structsum.cli.flags import Parser, add_budget_flags, budget_from
from structsum.cli.input_flags import add_document_flags, read_options
from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.single import STANDARD_INPUT, read_document

if TYPE_CHECKING:
    from structsum.core.summary import Summary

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
    add_budget_flags(parser)
    add_document_flags(parser)
    return parser


def _summarize(argv: Sequence[str]) -> int:
    args = _parser().parse_intermixed_args(argv)
    if not args.files and sys.stdin.isatty():
        raise UsageError("name a file to summarize, or pipe a text in")
    from structsum.api import DEFAULT_MODEL, load
    from structsum.features.featurizer import featurize
    from structsum.model.summarizing import summarize_batch

    model, status = load(DEFAULT_MODEL if args.model is None else args.model), DONE
    budget = model.budget_for(budget_from(args))
    options = read_options(args)
    for path in args.files or [STANDARD_INPUT]:
        try:
            document = read_document(path, options)
        except StructsumError as error:  # the other files go on
            log.error("%s", error)
            status = FAILED
            continue
        batch = featurize([document], model.families)
        [summary] = summarize_batch(model.parts, [document], batch, budget, args.explain)
        if args.json:
            place = {"source": document.source, "model_id": model.model_id}
            print(json.dumps({"id": document.id, **summary.to_dict(), **place}))
            continue
        if len(args.files) > 1:
            print(printable(f"==> {document.id} <=="))
        if not summary.sentences:
            why = f"no sentence fits in {budget}" if document.text.strip() else "there is no text"
            log.warning("%s: %s", document.id, why)
        for line in _lines(summary):
            print(printable(line))
    return status


def _lines(summary: "Summary") -> Iterator[str]:
    for index, sentence in enumerate(summary.sentences):
        yield " ".join(sentence.text.split())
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
