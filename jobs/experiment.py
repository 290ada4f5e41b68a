"""Compare methods by cross-validation or on a test set.

By default this is the experiment of Li et al. (Tables 1 to 5, Figures 1 and 2) and of Wu and Zong
(Tables II and III), on your corpus. `--methods` replaces it by one table.
"""

import argparse
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace

from pipelines.ray_cluster import ray_session
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import Parser, add_budget_flags, add_rouge_flags, at_least, budget_from
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.cli.progress import counted, heartbeat
from structsum.content.document import Document, Reject
from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_files
from structsum.evaluation.evaluator import Evaluator
from structsum.evaluation.groups import with_field
from structsum.evaluation.summary_files import candidates_for, read_summaries
from structsum.experiment.comparisons import System
from structsum.experiment.folder import claim_folder, write_experiment
from structsum.experiment.plan import Request, plan_experiment
from structsum.experiment.results import FoldResults, build_report, record_files
from structsum.learning.corpus_stats import LABELS
from structsum.methods import parse_method
from structsum.reports.experiment import report_files
from structsum.runs.rejects import RejectCounts
from structsum.storage.listing import list_files
from structsum.storage.manifest import path_in
from structsum.storage.output import REPORT_HTML

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_run, argv)


def _run(argv: Sequence[str]) -> int:
    args = _parse(argv)
    rejects: list[Reject] = []
    request = _request(args, rejects)
    left_out = RejectCounts.of(rejects)
    with claim_folder(args.output), heartbeat():
        log.info("featurizing %s documents", f"{len(request.documents) + len(request.test):,}")
        plan = plan_experiment(request)
        unread = [*left_out.damage_warnings(), *left_out.row_warnings()]
        plan = replace(plan, warnings=[*unread, *plan.warnings])
        for warning in plan.warnings:
            log.warning("%s", warning)
        with ray_session(args.ray_address, args.workers) as workers:
            from jobs.experiment_workers import run_trials

            methods = run_trials(plan.prepared, plan.methods, workers)
        tools = {System(name): plan.prepared.assess(texts) for name, texts in plan.tools.items()}
        results: FoldResults = {**methods, **tools}
        report = build_report(plan, results)
        write_experiment(args.output, report, report_files(report), record_files(plan, results))
    print(printable(path_in(args.output, REPORT_HTML)))
    return PUBLISHED_WITH_PROBLEMS if left_out.damage else DONE


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    example = (
        "structsum experiment --input corpus.jsonl --output comparison --methods lead structsum"
    )
    parser = Parser("experiment", __doc__, example)
    flag = parser.add_argument
    flag("--input", required=True, metavar="PATH", help="documents with references", **SEVERAL)
    flag("--output", required=True, metavar="DIR", help="new, or that of an earlier experiment")
    design = parser.add_mutually_exclusive_group().add_argument
    design("--folds", type=at_least(2), metavar="N", help="cross-validate (default: 10 folds)")
    design("--test", metavar="PATH", help="train on --input, and test on these", **SEVERAL)
    flag("--group-field", metavar="NAME", help="keep documents with one value in one fold")
    flag("--validation", metavar="PATH", help="documents to choose c on (default: some of --input)")
    flag("--methods", metavar="METHOD", help="compare these; the first is the baseline", **SEVERAL)
    flag(
        "--system",
        default=[],
        type=_named_path,
        metavar="NAME=PATH",
        help="another tool's summaries of the tested documents, as records or plain lines",
        **SEVERAL,
    )
    flag("--report-by", metavar="FIELD", help="add columns for each value of this field")
    flag("--labels", choices=LABELS, help="what to learn from and score against")
    flag("--seed", type=at_least(0), default=0, metavar="N", help="of the folds and the training")
    flag("--workers", type=at_least(1), metavar="N", help="default: one for each free CPU")
    flag(
        "--ray-address",
        metavar="ADDRESS",
        help="a Ray cluster, as HOST:PORT or `auto`; default: $RAY_ADDRESS, or this machine alone",
    )
    add_budget_flags(parser)
    add_rouge_flags(parser)
    add_input_flags(parser)
    args = parser.parse_args(argv)
    if args.test and args.group_field:
        raise UsageError("--group-field is for cross-validation; leave it out with --test")
    if len(dict(args.system)) < len(args.system):
        raise UsageError("two of --system have one name; give each its own")
    return args


def _named_path(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not name or not path:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=PATH")
    return name, path


def _request(args: argparse.Namespace, rejects: list[Reject]) -> Request:
    methods = [str(parse_method(method)) for method in args.methods or ()]
    budget, options = budget_from(args), replace(read_options(args), keep_fields=())
    with_groups = with_field(with_field(options, args.group_field), args.report_by)

    def read(paths: Sequence[str] | None, reading: ReadOptions = options) -> list[Document]:
        if not paths:
            return []
        found = read_files(list_files(paths, exclude=options.exclude), reading, rejects.append)
        documents = list(counted(found, "documents"))
        if not documents:
            raise StructsumError(f"no document could be read: {rejects[-1]}")
        return documents

    tested = read(args.test or args.input, with_groups)
    ids = [document.id for document in tested]
    return Request(
        documents=read(args.input) if args.test else tested,
        test=tested if args.test else (),
        validation=read(args.validation),
        folds=args.folds or Request.folds,
        group_field=args.group_field,
        report_by=args.report_by,
        methods=methods,
        tools={
            name: candidates_for(
                read_summaries(path, options.encoding), ids, "the tested documents"
            )
            for name, path in args.system
        },
        budget=budget,
        labels=args.labels,
        seed=args.seed,
        evaluator=Evaluator(stem=args.stem, split_summaries=args.split_summaries),
    )


if __name__ == "__main__":
    sys.exit(main())
