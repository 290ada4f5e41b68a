"""The outcomes of an experiment as data: its tables, its folds and each document's scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from structsum.evaluation.rouge import signature
from structsum.evaluation.significance import estimate, holm
from structsum.experiment.lineup import Column, Row, System, Table, system_at
from structsum.experiment.plan import Plan
from structsum.experiment.study import SCORES, Outcome, Study
from structsum.methods import parse_method
from structsum.version import __version__

FORMAT_VERSION = 1
WIDE_GAP = 0.1

Outcomes = Mapping[System, Sequence[Outcome | None]]  # by fold; None where training collapsed
Record = dict[str, Any]


def build_report(plan: Plan, outcomes: Outcomes) -> Record:
    """What report.json holds. None of the documents' text is in it."""
    study, settings = plan.study, plan.study.settings
    scores = _Scores(plan, outcomes)
    return {
        "format_version": FORMAT_VERSION,
        "generator": f"structsum {__version__}",
        "settings": {
            "budget": asdict(settings.budget),
            "labels": settings.labels,
            "seed": settings.seed,
            "rouge": signature(settings.stem, settings.split_summaries),
        },
        "counts": {
            "folds": len(study.folds),
            "tested": len(study.tested),
            "training": [len(fold.train) for fold in study.folds],
            "small_training": len(study.folds[0].small),
            "validation": len(study.validation),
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
                "c": [each and each.c for each in by_fold],
                "gap": [each and each.gap for each in by_fold],
                "scores": {name: _interval(scores.of(system, Column(name))) for name in SCORES},
            }
            for system, by_fold in outcomes.items()
        ],
    }


def fold_records(study: Study) -> Iterator[Record]:
    for number, fold in enumerate(study.folds):
        parts = fold._asdict() | {"validation": study.validation}
        ids = {part: [study.documents[index].id for index in rows] for part, rows in parts.items()}
        yield {"fold": number} | ids


def summary_records(study: Study, outcomes: Outcomes) -> Iterator[Record]:
    for system, by_fold in outcomes.items():
        for number, (fold, outcome) in enumerate(zip(study.folds, by_fold, strict=True)):
            if outcome is None:
                continue
            for row, index in enumerate(fold.test):
                scores = [
                    None if np.isnan(x) else round(x, 6) for x in outcome.scores[row].tolist()
                ]
                yield {
                    "id": study.documents[index].id,
                    "source": study.documents[index].source,
                    "fold": number,
                    "system": system.name,
                    "small": system.small,
                    "summary": outcome.texts[row],
                    "extract": outcome.chosen and outcome.chosen[row],
                    "scores": dict(zip(SCORES, scores, strict=True)),
                }


class _Scores:
    """Every tested document's scores, for each system that never collapsed."""

    def __init__(self, plan: Plan, outcomes: Outcomes) -> None:
        self._groups = np.array(plan.groups, object)[plan.study.tested] if plan.groups else None
        self._scores = {
            system: np.concatenate([outcome.scores for outcome in filter(None, by_fold)])
            for system, by_fold in outcomes.items()
            if all(by_fold)
        }
        self._unconverged = {
            system
            for system, by_fold in outcomes.items()
            if any(each and (each.gap or 0) > WIDE_GAP for each in by_fold)
        }

    def of(self, system: System, column: Column) -> np.ndarray | None:
        """One value a document, unless the system collapsed or cannot be measured so."""
        if system not in self._scores:
            return None
        values = self._scores[system][:, SCORES.index(column.measure)]
        if np.isnan(values).any():
            return None
        return values if column.group is None else values[self._groups == column.group]

    def table(self, table: Table) -> Record:
        by_column = [self._column(table, column) for column in table.columns]
        return {
            "name": table.name,
            "title": table.title,
            "columns": [column._asdict() for column in table.columns],
            "rows": [
                {"label": row.label, "system": row.name, "against": row.against, "c": row.c}
                | {"cells": cells}
                for row, *cells in zip(table.rows, *by_column, strict=True)
            ],
        }

    def _column(self, table: Table, column: Column) -> list[Record]:
        rows = {row.name: row for row in table.rows}
        cells = [self._cell(row, rows.get(row.against or ""), column) for row in table.rows]
        tests = [
            cell["gain"] for cell in cells if cell["gain"] and cell["gain"]["p_value"] is not None
        ]
        for test, corrected in zip(tests, holm([test["p_value"] for test in tests]), strict=True):
            test["p_value"] = corrected
        return cells

    def _cell(self, row: Row, baseline: Row | None, column: Column) -> Record:
        system = system_at(row, column)
        ours = self.of(system, column)
        theirs = self.of(system_at(baseline, column), column) if baseline else None
        gain = None
        if ours is not None and theirs is not None and row.name != row.against:
            gain = estimate(ours - theirs)._asdict()
        return {"status": self._status(system), "score": _interval(ours), "gain": gain}

    def _status(self, system: System) -> str:
        if system not in self._scores:
            return "collapsed"
        return "unconverged" if system in self._unconverged else "ok"


def _interval(values: np.ndarray | None) -> Record | None:
    if values is None:
        return None
    mean, low, high, _ = estimate(values)
    return {"mean": mean, "low": low, "high": high}
