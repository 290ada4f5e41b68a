"""A family is a group of sentence features that are computed, stored and versioned together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from structsum.content.document import Document
from structsum.features.batch import Batch
from structsum.text.characters import Characters
from structsum.text.spans import Spans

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
    compute: Callable[[Batch, SourceText], np.ndarray]  # gives the shape (features, sentences)


def record_of(features: Sequence[str]) -> np.dtype:
    """The type of one sentence's values, which a kernel sets by name."""
    return np.dtype([(name, np.float32) for name in features])


def table_of(records: np.ndarray) -> np.ndarray:
    """(features, sentences) a view of the values of (sentences,) records."""
    features = len(records.dtype.names or ())
    return np.ndarray((len(records), features), np.float32, records).T
