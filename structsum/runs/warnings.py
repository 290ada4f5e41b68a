"""What a report warns of."""

from collections.abc import Iterator, Sequence
from itertools import islice

from structsum.content.summary import RISKY
from structsum.corpus.field_values import NO_VALUE
from structsum.evaluation.groups import MOST_GROUPS, documents_in
from structsum.runs.limits import DEFAULT_WARNINGS, Check, Nights, usual_length
from structsum.runs.settings import Settings, SummarySettings
from structsum.runs.text_totals import TextTotals
from structsum.runs.totals import RunTotals

MARKUP_FRACTION = 0.1  # of the texts: more than a few that happen to be about HTML


def warnings_of(
    totals: RunTotals,
    settings: Settings,
    checks: Sequence[Check] = (),
    previous_nights: Nights = (),
    missing_inputs: Sequence[str] = (),
) -> Iterator[str]:
    """All that a reader should know before trusting the figures, the gravest first."""
    findings = _findings(totals, previous_nights, missing_inputs)
    for check in checks:
        if check.crossed:
            finding = f" ({findings[check.name]})" if check.name in findings else ""
            yield f"limit crossed: {check}{finding}"
    limited = {check.name for check in checks}
    for check in DEFAULT_WARNINGS.check(totals, previous_nights, missing_inputs):
        if check.crossed and check.name not in limited:
            yield f"{findings[check.name]}; check the input"
    yield from totals.rejects.damage_warnings()
    yield from _text_warnings(totals.texts, settings)
    if isinstance(settings, SummarySettings):
        yield from _summary_warnings(totals)
        yield from _scoring_warnings(totals, settings.labels)
        if settings.report_by:
            yield from _group_warnings(totals, settings.report_by)


def _text_warnings(texts: TextTotals, settings: Settings) -> Iterator[str]:
    if texts.with_markup > MARKUP_FRACTION * texts.documents and not settings.reading.text_format:
        yield (
            f"{texts.with_markup:,} of the {texts.documents:,} texts hold HTML tags or entities; "
            "if they are markup, read them with --text-format html"
        )
    if texts.with_scans:
        yield (
            f"{texts.with_scans:,} of the {texts.documents:,} documents are PDFs with scanned "
            "pages, which gave no text; run OCR on them"
        )
    if texts.attachments:
        yield (
            f"{texts.with_attachments:,} of the {texts.documents:,} documents have attachments, "
            f"{texts.attachments:,} in all, which were not read; save them as files to summarize"
        )
    if texts.mostly_unquotable:
        more = texts.mostly_unquotable - len(texts.first_unquotable)
        named = ", ".join(texts.first_unquotable) + (f" and {more:,} more" if more else "")
        yield (
            f"in {texts.mostly_unquotable:,} of the {texts.documents:,} documents most of the text "
            f"is tables, code, captions or the like, and may not be quoted: {named}; "
            "`structsum summarize FILE --blocks` shows how a file was read"
        )


def _summary_warnings(totals: RunTotals) -> Iterator[str]:
    if misfits := totals.statuses.get("nothing_fits"):
        yield f"no sentence fits the budget in {misfits:,} of the documents; raise it"
    if totals.digests == totals.written > 1:
        yield "no two documents are of one group; check --group-by"
    if totals.unmatched_queries:
        yield (
            f"the query matches nothing for {totals.unmatched_queries:,} of the {totals.queries:,} "
            "summaries that have one, so those are plain summaries"
        )


def _findings(totals: RunTotals, nights: Nights, missing_inputs: Sequence[str]) -> dict[str, str]:
    """By the name of a limit, what it measured, in words."""
    texts, usual = totals.texts, usual_length(nights)
    of_all = f"of the {texts.documents:,} documents"
    findings = {
        "empty_share": f"{texts.empty:,} {of_all} are empty",
        "repeated_share": f"{texts.repeated:,} {of_all} repeat another's text",
        "missing_inputs": f"no file is at {', '.join(missing_inputs)}",
    }
    risks = totals.risks
    findings["risky_share"] = (
        f"{risks.risky:,} of the {risks.summaries:,} summaries have a risk of {RISKY} or more"
        + "".join(f", most often for {flaw}" for flaw in islice(risks.commonest_flaws, 1))
    )
    if usual and texts.documents:
        findings["length_change"] = (
            f"the documents' mean length is {texts.words / texts.documents:,.0f} words, "
            f"against {usual:,.0f} on earlier nights"
        )
    return findings


def _scoring_warnings(totals: RunTotals, labels: str | None) -> Iterator[str]:
    if totals.too_long:
        yield (
            f"{totals.too_long:,} of the documents with a reference, such as "
            f"{totals.first_too_long}, were summarized but not scored: the summary and the "
            "reference are too long to compare"
        )
    elif labels and not totals.labels:
        yield f"nothing was scored, as no document has what --labels {labels} asks for"
    if totals.unsplit_references:
        yield (
            f"{totals.unsplit_references:,} of the references hold several sentences on one line, "
            "which lowers ROUGE-Lsum; add --split-summaries"
        )


def _group_warnings(totals: RunTotals, field: str) -> Iterator[str]:
    if list(totals.groups) == [NO_VALUE]:
        yield f"no document has a {field}; check --report-by"
    if left_out := (totals.digests or totals.written) - sum(
        map(documents_in, totals.groups.values())
    ):
        yield (
            f"--report-by {field} has over {MOST_GROUPS} values, and only the first by name are "
            f"shown, which leaves out {left_out:,} documents; choose a field with fewer"
        )
