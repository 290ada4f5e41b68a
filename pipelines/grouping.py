"""Which documents must meet in one worker: those of one digest, or of one theme."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from structsum.content.document import Document
from structsum.corpus.field_values import NO_VALUE, items_of, name_of_value
from structsum.evaluation.groups import field_of
from structsum.features.themes import MAX_THEME_DOCUMENTS

# A worker holds a whole group and its features. This much text is also the limit on one record.
MOST_DOCUMENTS = MAX_THEME_DOCUMENTS
MOST_CHARACTERS = 32_000_000


@dataclass(frozen=True)
class Grouping:
    """Documents by their value of a field."""

    field: str
    noun: str = "group"  # what messages and the codes of rejects call one

    def name_of(self, document: Document) -> str | None:
        """The name of a document's group. A null, a blank, a list or an object gives none."""
        if self == BY_THEME:  # the features relate only documents whose themes are the same text
            return document.theme
        value = field_of(document, self.field)
        if isinstance(value, dict) or items_of(value) is not None:
            return None
        return None if (name := name_of_value(value)) == NO_VALUE else name

    def groups_in(self, documents: Sequence[Document]) -> dict[str, list[Document]]:
        """The groups of a gathered chunk, in which each one's documents are side by side."""
        return {str(name): list(own) for name, own in groupby(documents, self.name_of)}

    def excess(self, documents: int, characters: int) -> str | None:
        """Which limit a group is past, if any."""
        if documents > MOST_DOCUMENTS:
            return f"over {MOST_DOCUMENTS:,} documents"
        return f"over {MOST_CHARACTERS:,} characters" if characters > MOST_CHARACTERS else None


BY_THEME = Grouping("theme", noun="theme")
