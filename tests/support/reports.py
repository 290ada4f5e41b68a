"""A run's totals and report, made in this process, and a reader of pages."""

import msgspec
from selectolax.lexbor import LexborHTMLParser

from structsum.api import load
from structsum.evaluation.evaluator import Evaluator
from structsum.features.featurizer import featurize
from structsum.model.summarizing import summarize_batch
from structsum.runs.assessment import MEASURES, Assessor
from structsum.runs.limits import Limits
from structsum.runs.report import build_report
from structsum.runs.settings import BudgetSetting, PredictSettings
from structsum.runs.totals import RunTotals
from structsum.selection.budget import DEFAULT_BUDGET
from structsum.storage.manifest import Manifest


def assess(documents, model="lead", budget=DEFAULT_BUDGET, report_by=None):
    """The totals, once they have been through JSON as a worker's are, and each one's ROUGE."""
    model = load(model)
    batch = featurize(documents, model.families)
    summaries = summarize_batch(model.content, documents, batch, budget)
    evaluator = Evaluator(measures=MEASURES)
    assessor = Assessor(evaluator, budget, ("summaries", "extract"), 3, report_by)
    totals, rouge = assessor.assess(documents, batch, summaries)
    return msgspec.json.decode(msgspec.json.encode(totals), type=RunTotals), rouge


def built_report(totals, limits=None, nights=(), missing=(), settings=None, **named):
    asked = PredictSettings(
        model_id="feedfacefeedface",
        method="lead",
        budget=BudgetSetting("sentences", 3),
        rouge="stem:porter",
        **settings or {},
    )
    manifest = Manifest(
        run_id="0" * 16,
        finished_at="2026-03-02T01:00:00Z",
        settings=asked.to_dict(),
        inputs=[],
        counts=totals.counts,
        files={},
    )
    checks = Limits(**limits or {}).check(totals, nights, missing)
    return build_report(manifest, asked, totals, checks, nights, missing_inputs=missing, **named)


def report_of(*arguments, **named):
    """The report as report.json holds it."""
    return built_report(*arguments, **named).to_dict()


def night(documents, date="2026-03-01"):
    return built_report(assess(documents)[0]).as_night(date)


def tables_in(html):
    """Each table of a page, as rows of its cells' text."""
    return [
        [[cell.text() for cell in row.css("th, td")] for row in table.css("tr")]
        for table in LexborHTMLParser(html).body.css("table")
    ]


def texts_in(html, selector):
    return [each.text() for each in LexborHTMLParser(html).body.css(selector)]
