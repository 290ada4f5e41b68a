"""The shapes of the report.json of `compare` and of `experiment`. docs/evaluation.md has more.

In a comparison, `scores` has each ROUGE F, `extract_f1`, `sentences`, `words`, `agreement` (the F1
of a model's sentences against the first model's), and the fractions of summaries that are
`identical` to the first model's or in which `nothing_fits`. A gain is None if nothing was scored.
"""

from typing import Any, TypedDict

Interval = dict[str, Any]  # `mean`, `low` and `high`; a gain has a `p_value` too
ByMeasure = dict[str, Interval]


class Heading(TypedDict):
    format_version: int
    generator: str
    finished_at: str


class InputFigures(TypedDict):
    counts: dict[str, int]
    rejects: dict[str, Any]
    texts: dict[str, float]
    too_long_to_score: int


class SystemResults(TypedDict):
    label: str
    scores: ByMeasure
    gain_over_first: ByMeasure | None
    gain_over_lead: ByMeasure | None


class ModelResults(SystemResults):
    model: str
    method: str
    model_id: str
    budget: dict[str, Any]
    own_budget: dict[str, Any]


class LeadResults(TypedDict):
    budget: dict[str, Any]
    scores: ByMeasure


class GroupResults(TypedDict):
    value: str
    documents: int
    scored: int
    models: list[SystemResults]


class ComparisonReport(Heading, InputFigures):
    settings: dict[str, Any]
    scored: int
    labels: dict[str, int]
    models: list[ModelResults]
    lead: list[LeadResults]
    groups: list[GroupResults]
    warnings: list[str]


class ReportColumn(TypedDict):
    measure: str
    group: str | None
    small: bool


class ReportCell(TypedDict):
    status: str
    score: Interval | None
    gain: Interval | None


class ReportRow(TypedDict):
    label: str
    system: str
    against: str | None
    c: float | None
    cells: list[ReportCell]


class ReportTable(TypedDict):
    name: str
    title: str
    columns: list[ReportColumn]
    rows: list[ReportRow]


class ReportSystem(TypedDict):
    """Each list but `collapsed_folds` has an item for each fold."""

    system: str
    small: bool
    method: str | None
    collapsed_folds: list[int]
    model_ids: list[str | None]
    c: list[float | None]
    gap: list[float | None]
    scores: dict[str, Interval | None]


class ExperimentSettings(TypedDict):
    budget: dict[str, Any]
    labels: str
    seed: int
    rouge: str


class ExperimentCounts(TypedDict):
    folds: int
    tested: int
    training: list[int]
    small_training: int
    validation: int


class ExperimentReport(Heading):
    settings: ExperimentSettings
    counts: ExperimentCounts
    warnings: list[str]
    tables: list[ReportTable]
    systems: list[ReportSystem]
