"""Render an experiment's report, and write its folder."""

from structsum.experiment import folder
from structsum.experiment.folder import claim_folder as claim_folder
from structsum.experiment.plan import Plan
from structsum.experiment.results import FoldResults, build_report, record_files
from structsum.reports.experiment import report_files


def write_experiment(path: str, plan: Plan, results: FoldResults) -> None:
    report = build_report(plan, results)
    folder.write_experiment(path, report, report_files(report), record_files(plan, results))
