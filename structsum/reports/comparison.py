"""The report of `structsum compare` for people: the answer in words, then its tables."""

from collections.abc import Iterator, Sequence

from structsum.evaluation.significance import FEWEST_TESTED
from structsum.experiment.model_comparison import SideBySide
from structsum.experiment.report_types import ComparisonReport, SystemResults
from structsum.reports.grids import (
    ABSENT,
    TITLES,
    Cell,
    Grid,
    GridRow,
    counted,
    gain_cell,
    group_name,
    mean_cell,
    percent,
)
from structsum.reports.pages import moment, render
from structsum.selection.budget import Budget
from structsum.storage.output import REPORT_HTML

_HEADLINE = "rouge1"  # one measure, fixed beforehand, gives the answer
_MOST_NAMED = 8  # groups in one sentence
_ANSWERS = {
    "better": "{ours} is better than {theirs}",
    "worse": "{ours} is worse than {theirs}",
    "unclear": "There is no clear difference between {ours} and {theirs}",
    "same": "{ours} scores the same as {theirs}",
    "too_few": "There are too few references to tell {ours} from {theirs}",
}
_BY_GROUP = {
    "better": "better on",
    "worse": "worse on",
    "same": "the same on",
    "unclear": "no clear difference on",
    "too_few": f"too few references (under {FEWEST_TESTED}) on",
}


def report_files(report: ComparisonReport, samples: Sequence[SideBySide]) -> dict[str, bytes]:
    """By file name, the page."""
    page = render(
        "comparison.html",
        report=report,
        budgets=[Budget(**model["budget"]) for model in report["models"]],
        budget_note=_budget_note(report),
        answers=list(answers(report)),
        scores=_scores(report),
        gains=report["scored"] and _gains(report),
        groups=report["groups"] and _groups(report),
        fewest_tested=FEWEST_TESTED,
        samples=samples,
    )
    return {REPORT_HTML: page}


def terminal_lines(report: ComparisonReport) -> Iterator[str]:
    """The tables, and last the answer."""
    yield f"{counted(report['counts']['written'], 'document')}, {moment(report['finished_at'])}"
    yield _budget_note(report)
    grids = [_scores(report)]
    grids += [_gains(report, ("rouge1", "rouge2"))] if report["scored"] else []
    grids += [_groups(report)] if report["groups"] else []
    for grid in grids:
        yield from ["", *grid.lines()]
    yield from ["", *answers(report)]


def answers(report: ComparisonReport) -> Iterator[str]:
    """For each model after the first, whether it is better, and on which groups."""
    first, *others = report["models"]
    if not report["scored"]:
        yield "No document was scored against a reference, so this cannot say which is better."
        for model in others:
            identical = percent(model["scores"]["identical"]["mean"])
            yield f"{identical} of {model['label']}'s summaries are the same as {first['label']}'s."
        return
    for place, model in enumerate(others, 1):
        by_group = _by_group(report, place) if report["groups"] else ""
        yield _answer(model, first, report["scored"]) + by_group
    for model in report["models"]:
        if (gains := model["gain_over_lead"]) and gains[_HEADLINE]["verdict"] == "worse":
            yield f"{model['label']} is worse than LEAD, which takes the first sentences."


def _answer(model: SystemResults, first: SystemResults, documents: int) -> str:
    gains = model["gain_over_first"]
    assert gains  # since documents were scored
    verdict, shown = gains[_HEADLINE]["verdict"], gain_cell(gains, _HEADLINE)
    answer = _ANSWERS[verdict].format(ours=model["label"], theirs=first["label"])
    interval = f" (95% interval {shown.detail})" if shown.detail else ""
    answer += f": {shown.value} {TITLES[_HEADLINE]}{interval} on {counted(documents, 'document')}."
    for other in ("better", "worse"):
        measures = [TITLES[name] for name, gain in gains.items() if gain["verdict"] == other]
        if measures and other != verdict:
            answer += f" But {model['label']} is {other} by {', '.join(measures)}."
    return answer


def _by_group(report: ComparisonReport, place: int) -> str:
    field = report["settings"]["report_by"]
    names: dict[str, list[str]] = {verdict: [] for verdict in _BY_GROUP}
    for group in report["groups"]:
        gains = group["models"][place]["gain_over_first"]
        verdict = gains[_HEADLINE]["verdict"] if gains else "too_few"
        names[verdict].append(group_name(group["value"], field))
    parts = [f"{_BY_GROUP[verdict]} {_listed(own)}" for verdict, own in names.items() if own]
    return f" By {field}: {'; '.join(parts)}."


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _budget_note(report: ComparisonReport) -> str:
    budget = report["settings"]["budget"]
    own = dict.fromkeys(
        f" {model['model']}'s own is {Budget(**model['own_budget'])}."
        for model in report["models"]
        if model["own_budget"] != budget
    )
    return f"Budget: {Budget(**budget)}.{''.join(own)}"


def _measures(report: ComparisonReport) -> list[str]:
    return [measure for measure in TITLES if measure in report["models"][0]["scores"]]


def _scores(report: ComparisonReport) -> Grid:
    measures, first = _measures(report), report["models"][0]
    systems = [(model["label"], model["scores"]) for model in report["models"]]
    for lead in report["lead"]:
        beside = next(model for model in report["models"] if model["budget"] == lead["budget"])
        label = "LEAD" if beside is first else f"LEAD beside {beside['label']}"
        systems.append((label, lead["scores"]))
    rows = []
    for label, scores in systems:
        cells = [mean_cell(scores, measure) for measure in (*measures, "sentences", "words")]
        agreement = ABSENT if scores is first["scores"] else percent(scores["agreement"]["mean"])
        rows.append(GridRow(label, [*cells, Cell(agreement)]))
    return Grid("", [*(TITLES[name] for name in measures), "Sentences", "Words", "Agreement"], rows)


def _gains(report: ComparisonReport, measures: Sequence[str] = ()) -> Grid:
    measures = measures or _measures(report)
    models = report["models"]
    pairs = [(each["label"], models[0]["label"], each["gain_over_first"]) for each in models]
    pairs += [(each["label"], "LEAD", each["gain_over_lead"]) for each in models]
    rows = [
        GridRow(f"{label} over {baseline}", [gain_cell(gains, measure) for measure in measures])
        for label, baseline, gains in pairs
        if gains
    ]
    return Grid("", [TITLES[measure] for measure in measures], rows)


def _groups(report: ComparisonReport) -> Grid:
    field, (baseline, *others) = report["settings"]["report_by"], report["models"]
    rows = []
    for group in report["groups"]:
        cells = [Cell(f"{group['documents']:,}")]
        if report["scored"]:
            first, *rest = group["models"]
            cells += [Cell(f"{group['scored']:,}"), mean_cell(first["scores"], _HEADLINE)]
            cells += [gain_cell(model["gain_over_first"], _HEADLINE) for model in rest]
        else:
            cells += [mean_cell(model["scores"], "words") for model in group["models"]]
        rows.append(GridRow(group_name(group["value"], field), cells))
    if report["scored"]:
        headings = ["Scored", f"{TITLES[_HEADLINE]} of {baseline['label']}"]
        headings += [f"Gain of {model['label']}" for model in others]
    else:
        headings = [f"Words of {model['label']}" for model in report["models"]]
    return Grid(field, ["Documents", *headings], rows)
