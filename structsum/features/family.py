"""A family is a group of sentence features that are computed, stored and versioned together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from structsum.core.document import Document
from structsum.features.batch import Batch
from structsum.text.characters import Characters
from structsum.text.spans import Spans

Values = dict[str, np.ndarray]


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
