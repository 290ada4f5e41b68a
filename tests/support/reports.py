"""A run's totals and report, made in this process, and a reader of pages."""

import msgspec
from selectolax.lexbor import LexborHTMLParser

from structsum.api import load
from structsum.features.featurizer import featurize
from structsum.model.summarizing import summarize_batch
from structsum.runs.assessment import Evaluator
from structsum.runs.limits import Limits
from structsum.runs.report import build_report, night_of
from structsum.runs.totals import RunTotals
from structsum.selection.budget import DEFAULT_BUDGET
from structsum.storage.manifest import DocumentCounts, Manifest


def assess(documents, model="lead", budget=DEFAULT_BUDGET, report_by=None):
    """The totals, once they have been through JSON as a worker's are, and each one's ROUGE."""
    model = load(model)
    batch = featurize(documents, model.families)
    summaries = summarize_batch(model.parts, documents, batch, budget)
    evaluator = Evaluator(budget, ("summaries", "extract"), True, False, 3, report_by)
    totals, rouge = evaluator.assess(documents, batch, summaries)
    return msgspec.json.decode(msgspec.json.encode(totals), type=RunTotals), rouge


def report_of(totals, limits=None, nights=(), missing=(), settings=None, **named):
    manifest = Manifest(
        run_id="0" * 16,
        finished_at="2026-03-02T01:00:00Z",
        settings={
            "command": "predict",
            "model_id": "feedfacefeedface",
            "method": "lead",
            "budget": {"unit": "sentences", "amount": 3},
            "rouge": "stem:porter",
            "reading": {},
        }
        | (settings or {}),
        inputs=[],
        counts=DocumentCounts(totals.read, totals.written, totals.rejected),
        files={},
    )
    checks = Limits(**limits or {}).check(totals, nights, missing)
    return build_report(manifest, totals, checks, nights, missing_inputs=missing, **named)


def night(documents, date="2026-03-01"):
    return {"date": date, **night_of(report_of(assess(documents)[0]))}


def tables_in(html):
    """Each table of a page, as rows of its cells' text."""
    return [
        [[cell.text() for cell in row.css("th, td")] for row in table.css("tr")]
        for table in LexborHTMLParser(html).body.css("table")
    ]


def texts_in(html, selector):
    return [each.text() for each in LexborHTMLParser(html).body.css(selector)]
