"""The results of an experiment as data: its tables, its folds and each document's scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from structsum.evaluation.significance import FEWEST_TESTED, estimate, holm
from structsum.experiment.comparisons import Column, System, Table, TableRow, system_at
from structsum.experiment.folder import FOLDS, SCORES_FILE, JsonObject, heading
from structsum.experiment.plan import Plan
from structsum.experiment.prepared_corpus import SCORES, FoldResult, PreparedCorpus
from structsum.experiment.report_types import ExperimentReport, Interval, ReportCell, ReportTable
from structsum.methods import parse_method

FORMAT_VERSION = 1
WIDE_GAP = 0.1  # a solver that stops further than this from the optimum is marked unconverged

FoldResults = Mapping[System, Sequence[FoldResult | None]]  # by fold; None where training collapsed


def build_report(plan: Plan, results: FoldResults) -> ExperimentReport:
    """What report.json holds. None of the documents' text is in it."""
    prepared, settings = plan.prepared, plan.prepared.settings
    scores = _DocumentScores(plan, results)
    return {
        **heading(FORMAT_VERSION),
        "settings": {
            "budget": asdict(settings.budget),
            "labels": settings.labels,
            "seed": settings.seed,
            "rouge": settings.evaluator.signature,
        },
        "counts": {
            "folds": len(prepared.folds),
            "tested": len(prepared.tested),
            "training": [len(fold.train) for fold in prepared.folds],
            "small_training": len(prepared.folds[0].small),
            "validation": len(prepared.validation),
        },
        "warnings": list(plan.warnings),
        "tables": [scores.table(table) for table in plan.tables],
        "systems": [
            {
                "system": system.name,
                "small": system.small,
                "method": None
                if system.name in plan.tools
                else parse_method(system.name).in_full(),
                "collapsed_folds": [fold for fold, each in enumerate(by_fold) if each is None],
                "model_ids": [each.model_id if each else None for each in by_fold],
                "c": [each.c if each else None for each in by_fold],
                "gap": [each.gap if each else None for each in by_fold],
                "scores": {name: _interval(scores.of(system, Column(name))) for name in SCORES},
            }
            for system, by_fold in results.items()
        ],
    }


def record_files(plan: Plan, results: FoldResults) -> dict[str, Iterator[JsonObject]]:
    """By file name, the records of the folder's JSON Lines files."""
    prepared = plan.prepared
    return {FOLDS: fold_records(prepared), SCORES_FILE: summary_records(prepared, results)}


def fold_records(prepared: PreparedCorpus) -> Iterator[JsonObject]:
    """For each fold, the ids of the documents in each of its parts."""
    for number, fold in enumerate(prepared.folds):
        parts = fold._asdict() | {"validation": prepared.validation}
        ids = {
            part: [prepared.documents[index].id for index in rows] for part, rows in parts.items()
        }
        yield {"fold": number} | ids


def summary_records(prepared: PreparedCorpus, results: FoldResults) -> Iterator[JsonObject]:
    """For each system and tested document, its summary and scores."""
    for system, by_fold in results.items():
        for number, (fold, result) in enumerate(zip(prepared.folds, by_fold, strict=True)):
            if result is None:
                continue
            for row, index in enumerate(fold.test):
                scores = [None if np.isnan(x) else round(x, 6) for x in result.scores[row].tolist()]
                yield {
                    "id": prepared.documents[index].id,
                    "source": prepared.documents[index].source,
                    "fold": number,
                    "system": system.name,
                    "small": system.small,
                    "summary": result.texts[row],
                    "extract": result.chosen and result.chosen[row],
                    "scores": dict(zip(SCORES, scores, strict=True)),
                }


class _DocumentScores:
    """Every tested document's scores, for each system that never collapsed."""

    def __init__(self, plan: Plan, results: FoldResults) -> None:
        self._groups = np.array(plan.groups, object)[plan.prepared.tested] if plan.groups else None
        self._scores = {
            system: np.concatenate([result.scores for result in filter(None, by_fold)])
            for system, by_fold in results.items()
            if all(by_fold)
        }
        self._unconverged = {
            system
            for system, by_fold in results.items()
            if any(each and (each.gap or 0) > WIDE_GAP for each in by_fold)
        }

    def of(self, system: System, column: Column) -> np.ndarray | None:
        """(documents,) the values of a column, unless the system has none of that measure."""
        if system not in self._scores:
            return None
        values = self._scores[system][:, SCORES.index(column.measure)]
        if np.isnan(values).any():
            return None
        return values if column.group is None else values[self._groups == column.group]

    def table(self, table: Table) -> ReportTable:
        by_column = [self._column(table, column) for column in table.columns]
        return {
            "name": table.name,
            "title": table.title,
            "columns": [
                {"measure": each.measure, "group": each.group, "small": each.small}
                for each in table.columns
            ],
            "rows": [
                {
                    "label": row.label,
                    "system": row.name,
                    "against": row.against,
                    "c": row.c,
                    "cells": cells,
                }
                for row, *cells in zip(table.rows, *by_column, strict=True)
            ],
        }

    def _column(self, table: Table, column: Column) -> list[ReportCell]:
        rows = {row.name: row for row in table.rows}
        cells = [self._cell(row, rows.get(row.against or ""), column) for row in table.rows]
        tests = [
            cell["gain"] for cell in cells if cell["gain"] and cell["gain"]["p_value"] is not None
        ]
        for test, corrected in zip(tests, holm([test["p_value"] for test in tests]), strict=True):
            test["p_value"] = corrected
        return cells

    def _cell(self, row: TableRow, baseline: TableRow | None, column: Column) -> ReportCell:
        system = system_at(row, column)
        ours = self.of(system, column)
        theirs = self.of(system_at(baseline, column), column) if baseline else None
        gain = None
        if ours is not None and theirs is not None and row.name != row.against:
            gain = estimate(ours - theirs)._asdict()
            if len(ours) < FEWEST_TESTED:
                gain["p_value"] = None
        return {"status": self._status(system), "score": _interval(ours), "gain": gain}

    def _status(self, system: System) -> str:
        if system not in self._scores:
            return "collapsed"
        return "unconverged" if system in self._unconverged else "ok"


def _interval(values: np.ndarray | None) -> Interval | None:
    if values is None:
        return None
    mean, low, high, _ = estimate(values)
    return {"mean": mean, "low": low, "high": high}
