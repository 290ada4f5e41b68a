"""The report of `structsum compare`, as data: what its report.json holds."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from structsum.content.summary import NOTHING_FITS
from structsum.corpus.preflight import training_and_held_out
from structsum.evaluation.groups import Groups, documents_in, largest_first
from structsum.evaluation.significance import intervals, paired_tests
from structsum.experiment.folder import heading
from structsum.experiment.model_comparison import ModelComparison, System
from structsum.experiment.report_types import ComparisonReport, InputFigures, SystemResults
from structsum.runs.report import input_figures
from structsum.runs.settings import CompareSettings
from structsum.runs.totals import RunTotals
from structsum.runs.warnings import warnings_of

FORMAT_VERSION = 1
_UNEQUAL_LENGTH = 1.2  # a ratio of mean words past which length alone moves ROUGE


def build_report(
    comparison: ModelComparison, totals: RunTotals, settings: CompareSettings, files: Sequence[str]
) -> ComparisonReport:
    """What report.json holds. None of the documents' text is in it.

    Args:
        comparison: What was compared.
        totals: Of all the documents and rejects.
        settings: What was asked for.
        files: The names of the input files.
    """
    systems = comparison.systems
    [overall] = _results(systems, {"": totals.scores}).values()
    by_group = _results(systems, totals.groups)
    leads = {each.lead: each.budget for each in systems}
    figures: InputFigures = msgspec.to_builtins(input_figures(totals))
    return {
        **heading(FORMAT_VERSION),
        "settings": settings.to_dict(),
        **figures,
        "scored": totals.scored,
        "labels": dict(sorted(totals.labels.items())),
        "models": [
            {
                "model": each.name,
                "method": each.model.method,
                "model_id": each.model.model_id,
                "budget": asdict(each.budget),
                "own_budget": asdict(each.model.budget),
                **results,
            }
            for each, results in zip(systems, overall, strict=True)
        ],
        "lead": [
            {"budget": asdict(budget), "scores": intervals(totals.scores[key])}
            for key, budget in leads.items()
        ],
        "groups": [
            {
                "value": name,
                "documents": documents_in(scores),
                "scored": documents_in(scores, "rouge1"),
                "models": by_group[name],
            }
            for name, scores in largest_first(totals.groups)
        ],
        "warnings": [*warnings_of(totals, settings), *_caveats(systems, totals, files)],
    }


def _results(systems: Sequence[System], groups: Groups) -> dict[str, list[SystemResults]]:
    """By group, each system's scores and gains. A measure's tests are corrected together."""

    def tests(over: str) -> dict[tuple[str, str], dict[str, Any]]:
        return paired_tests(
            {
                (name, each.label): scores[each.key(over)]
                for name, scores in groups.items()
                for each in systems
                if each.key(over) in scores
            }
        )

    over_first, over_lead = tests("first"), tests("lead")
    return {
        name: [
            {
                "label": each.label,
                "scores": intervals(scores[each.key()]),
                "gain_over_first": over_first.get((name, each.label)),
                "gain_over_lead": over_lead.get((name, each.label)),
            }
            for each in systems
        ]
        for name, scores in groups.items()
    }


def _caveats(systems: Sequence[System], totals: RunTotals, files: Sequence[str]) -> Iterator[str]:
    """What could make the comparison partial, unfair or pointless."""
    yield from totals.rejects.row_warnings()
    # A model's file keeps no trace of any one document, so the names are all there is to go by.
    if totals.scored and (training := training_and_held_out(files)[0]):
        yield (
            f"{training[0]} is named as training data, which flatters any model that was trained "
            "on it; give --input documents that none has seen"
        )
    first, scores = systems[0], totals.scores
    words = scores[first.key()]["words"].mean
    for each in systems:
        own = scores[each.key()]
        if misfits := round(own[NOTHING_FITS].mean * own[NOTHING_FITS].count):
            yield f"for {each.label}, no sentence fits the budget in {misfits:,} of the documents"
        if each is first or each.budget != first.budget:
            continue
        if each.model.model_id == first.model.model_id:
            yield f"{each.name} is the same model as {first.name}; check --models"
        shorter, longer = sorted([words, own["words"].mean])
        if each.budget.counts_sentences and longer > _UNEQUAL_LENGTH * shorter > 0:
            yield (
                f"{each.name} writes {own['words'].mean:.0f} words a summary and {first.name} "
                f"{words:.0f}; to compare them at one length, give --words {words:.0f}"
            )
