"""What a summary is of: a document, or a group of documents that get one digest together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from structsum.content.document import Document
from structsum.corpus.field_values import name_of_value


@dataclass(frozen=True)
class Group:
    """Documents that share a value of a field. It has what a record takes from a document.

    Attributes:
        id: The value that they share.
        documents: In the order of the input. There is at least one.
    """

    id: str
    documents: Sequence[Document]

    @property
    def source(self) -> str:
        return self.documents[0].source

    @property
    def summaries(self) -> tuple[str, ...]:
        """The references of all its documents, as alternatives."""
        return tuple(dict.fromkeys(text for each in self.documents for text in each.summaries))

    @property
    def extract(self) -> None:
        """An extract is of one document's sentences, so a group has none."""

    @property
    def title(self) -> str | None:
        return _shared([each.title for each in self.documents])

    @property
    def theme(self) -> str | None:
        return _shared([each.theme for each in self.documents])

    @property
    def kept(self) -> dict[str, Any]:
        fields = self.documents[0].kept
        return {name: _shared([each.kept.get(name) for each in self.documents]) for name in fields}


Subject = Document | Group


def _shared(values: Sequence[Any]) -> Any:
    """The value on which all agree, or else None."""
    return values[0] if len(set(map(name_of_value, values))) == 1 else None
