"""Trainable extractive summarization on CPUs.

>>> import structsum
>>> structsum.summarize("The river rose. Crews closed the bridge.", sentences=2).text
'The river rose.\\nCrews closed the bridge.'

What is exported here is the whole public interface. Each name is imported when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from structsum.core.errors import StructsumError
from structsum.version import __version__

if TYPE_CHECKING:
    from structsum.api import load, summarize, train
    from structsum.content.document import Document, Reject
    from structsum.content.summary import Sentence, Summary
    from structsum.core.blocks import Block
    from structsum.corpus.reading import read
    from structsum.evaluation.rouge import rouge
    from structsum.model.model import Model

_HOMES = {
    "Block": "core.blocks",
    "Document": "content.document",
    "Model": "model.model",
    "Reject": "content.document",
    "Sentence": "content.summary",
    "Summary": "content.summary",
    "load": "api",
    "read": "corpus.reading",
    "rouge": "evaluation.rouge",
    "summarize": "api",
    "train": "api",
}
__all__ = [
    "Block",
    "Document",
    "Model",
    "Reject",
    "Sentence",
    "StructsumError",
    "Summary",
    "__version__",
    "load",
    "read",
    "rouge",
    "summarize",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'structsum' has no attribute {name!r}")
    return getattr(import_module(f"structsum.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
