"""The values of a batch's sentence features, as one table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np


@dataclass(frozen=True, eq=False)
class Values(Mapping[str, np.ndarray]):
    """By feature, a row of the shape (sentences,)."""

    features: tuple[str, ...]
    table: np.ndarray  # (features, sentences) of float32

    def __getitem__(self, feature: str) -> np.ndarray:
        return self.table[_rows(self.features)[feature]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def of(self, features: tuple[str, ...]) -> np.ndarray:
        """(features, sentences) a copy of these rows."""
        return self.table.take(_places(features, self.features), 0)


@lru_cache(maxsize=16)
def _rows(features: tuple[str, ...]) -> dict[str, int]:
    return {feature: row for row, feature in enumerate(features)}


@lru_cache(maxsize=64)
def _places(wanted: tuple[str, ...], features: tuple[str, ...]) -> np.ndarray:
    return np.array([_rows(features)[feature] for feature in wanted], np.int64)
