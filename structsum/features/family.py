"""A family is a group of sentence features that are computed, stored and versioned together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.features.batch import Batch
from structsum.text.characters import Characters
from structsum.text.spans import Spans

Values = dict[str, np.ndarray]  # by feature, in the family's order: (sentences,) of float32
Records = Any  # an array of `record_of`, whose fields numba reads and sets as attributes


class SourceText(NamedTuple):
    """What a batch was made from, for the features that look at more than tokens."""

    documents: Sequence[Document]
    characters: Characters
    spans: Spans


class Family(NamedTuple):
    """Once a family is released its definition is fixed: a changed one gets a new name."""

    name: str
    features: tuple[str, ...]
    compute: Callable[[Batch, SourceText], Values]


def record_of(features: Sequence[str]) -> np.dtype:
    """The type of one sentence's values, which a kernel sets by name."""
    return np.dtype([(name, np.float32) for name in features])


def columns_of(records: np.ndarray) -> Values:
    """The values of (sentences,) records, by feature."""
    names = records.dtype.names or ()
    table = np.ndarray((len(records), len(names)), np.float32, records)
    return dict(zip(names, table.T.copy(), strict=False))
