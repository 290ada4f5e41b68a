"""What a run was asked for, where that affects its result. Manifests and reports record it."""

import json
from typing import Any

import msgspec

from structsum.core.errors import StructsumError
from structsum.corpus.options import ReadOptions
from structsum.runs.limits import Limits
from structsum.selection.budget import Budget
from structsum.storage.manifest import Manifest
from structsum.text.languages import ENGLISH


class BudgetSetting(msgspec.Struct, frozen=True):
    """A `Budget` in JSON, where a whole amount must stay whole."""

    unit: str
    amount: int | float

    @classmethod
    def of(cls, budget: Budget) -> "BudgetSetting":
        return cls(budget.unit, budget.amount)

    def __str__(self) -> str:
        return str(Budget(self.unit, self.amount))


class Settings(msgspec.Struct, frozen=True, kw_only=True, tag_field="command"):
    """What every command has. A stored run that lacks a setting had its default."""

    reading: ReadOptions = ReadOptions()
    language: str = ENGLISH

    def to_dict(self) -> dict[str, Any]:
        """As they read back from JSON. Of the input flags, only those that were given are in it."""
        fields = msgspec.to_builtins(self) | {"reading": self.reading.without_defaults()}
        return json.loads(json.dumps(fields))


class FeaturizeSettings(Settings, frozen=True, kw_only=True, tag="featurize"):
    families: tuple[str, ...]
    limits: Limits = Limits()


class SummarySettings(Settings, frozen=True, kw_only=True):
    """Those of a command that makes summaries and scores them."""

    budget: BudgetSetting
    rouge: str  # its signature
    labels: str | None = None
    report_by: str | None = None


class PredictSettings(SummarySettings, frozen=True, kw_only=True, tag="predict"):
    model_id: str
    method: str
    features: str | None = None  # the run_id of the stored features that it read
    query: str | None = None
    group_by: str | None = None
    output_format: str = "jsonl"
    explain: bool = False
    keep_text: bool = False
    samples: int = 0
    limits: Limits = Limits()


class CompareSettings(SummarySettings, frozen=True, kw_only=True, tag="compare"):
    input: list[str]


RunSettings = FeaturizeSettings | PredictSettings


def settings_of(manifest: Manifest) -> RunSettings:
    """The settings of a finished run."""
    try:
        return msgspec.convert(manifest.settings, RunSettings)
    except msgspec.ValidationError as error:
        raise StructsumError(
            f"the manifest of run {manifest.run_id} is damaged ({error}); remove it and run again"
        ) from error
