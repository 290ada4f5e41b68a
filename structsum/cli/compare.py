"""Say whether models are better than the first one, on the same documents at the same budget."""

import argparse
import logging
from collections.abc import Sequence
from functools import partial

from structsum.api import load
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import (
    Parser,
    add_budget_flags,
    add_language_flag,
    add_rouge_flags,
    at_least,
    budget_from,
)
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.cli.progress import counted
from structsum.core.printable import printable
from structsum.evaluation.evaluator import Evaluator
from structsum.experiment.folder import claim_folder, write_report
from structsum.experiment.model_comparison import ModelComparison, shared_language, systems_of
from structsum.experiment.model_report import build_report
from structsum.learning.corpus_stats import LABELS
from structsum.reports.comparison import report_files, terminal_lines
from structsum.runs.assessment import MEASURES, Assessor, labels_to_score
from structsum.runs.settings import BudgetSetting, CompareSettings
from structsum.storage.listing import list_files
from structsum.storage.manifest import path_in
from structsum.storage.output import REPORT_HTML, refuse_overlap

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_compare, argv)


def _compare(argv: Sequence[str]) -> int:
    args = _parse(argv)
    options, budget = read_options(args), budget_from(args)
    systems = systems_of([(name, load(name)) for name in args.models], budget)
    first = systems[0]
    labels = labels_to_score(args.labels, first.model.labels)
    language = shared_language([each.model for each in systems], args.language)
    evaluator = Evaluator(
        stem=args.stem, split_summaries=args.split_summaries, language=language, measures=MEASURES
    )
    assessor = Assessor(evaluator, first.budget, labels, args.samples, args.report_by)
    comparison = ModelComparison(systems, assessor)
    settings = CompareSettings(
        input=args.input,
        reading=options,
        language=language,
        budget=BudgetSetting.of(first.budget),
        rouge=evaluator.signature,
        labels=args.labels,
        report_by=args.report_by,
    )
    files = list_files(args.input, exclude=options.exclude)
    refuse_overlap(args.output, args.input, files)

    with claim_folder(args.output, "a comparison"):
        totals, samples = comparison.run(files, options, partial(counted, noun="documents"))
        report = build_report(comparison, totals, settings, [file.name for file in files])
        write_report(args.output, report, report_files(report, samples))
    for warning in report["warnings"]:
        log.warning("%s", warning)
    for line in [*terminal_lines(report), f"report: {path_in(args.output, REPORT_HTML)}"]:
        print(printable(line))
    return PUBLISHED_WITH_PROBLEMS if totals.rejects.damage else DONE


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    example = "structsum compare --input test.jsonl --models old.model new.model --output verdict"
    parser = Parser("compare", __doc__, example)
    flag = parser.add_argument
    flag("--input", required=True, metavar="PATH", help="files, folders, globs, URLs", **SEVERAL)
    flag(
        "--models",
        required=True,
        metavar="MODEL",
        help="two or more files or built-in names; the first is the one to beat",
        **SEVERAL,
    )
    flag("--output", required=True, metavar="DIR", help="new, or that of an earlier comparison")
    flag("--report-by", metavar="FIELD", help="also compare within each value of this field")
    flag(
        "--labels",
        choices=LABELS,
        help="what to score against (default: what the first model learned from, else extract)",
    )
    flag(
        "--samples",
        type=at_least(0),
        default=5,
        metavar="N",
        help="documents to show side by side in report.html (default: 5)",
    )
    add_language_flag(parser, "any that a model was trained with")
    add_budget_flags(parser)
    add_rouge_flags(parser)
    add_input_flags(parser)
    args = parser.parse_args(argv)
    if len(args.models) < 2:
        parser.error("--models takes two or more: first the one in use, then the new ones")
    return args
