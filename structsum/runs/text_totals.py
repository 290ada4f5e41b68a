"""What can be said of a corpus with no references: how empty, repetitive and long its texts are."""

from collections.abc import Iterable, Sequence
from itertools import compress

import msgspec
import numpy as np

from structsum.content.document import Document
from structsum.content.origin import Origin
from structsum.corpus.markup import holds_markup
from structsum.features.batch import Batch
from structsum.text.hashing import scrambled

# Distinct texts are counted exactly up to here, in 512 KB. Beyond, the standard error is 1/256.
MOST_HASHES = 1 << 16
MOST_NAMED = 5  # documents, in a warning
_HASH = np.dtype("<i8")  # from 0 to 2**63


class TextTotals(msgspec.Struct, frozen=True):
    """Counts of some documents' texts. They add up to the same result in any order."""

    documents: int = 0
    empty: int = 0
    with_markup: int = 0  # that hold HTML tags or entities
    with_scans: int = 0  # PDFs of which some pages are scans
    with_attachments: int = 0
    attachments: int = 0
    mostly_unquotable: int = 0  # in which over half of the text is of kinds that may not be quoted
    first_unquotable: list[str] = []  # the sources of the first few, by file and row
    words: int = 0
    lowest_hashes: bytes = b""  # of the distinct texts that are not empty, in ascending order

    @classmethod
    def of(cls, documents: Sequence[Document], batch: Batch) -> "TextTotals":
        """The totals of the documents that `batch` was featurized from."""
        has_text = np.array([bool(document.text.strip()) for document in documents], np.bool_)
        unquotable = list(compress(documents, mostly_unquotable(batch)))
        return cls(
            documents=len(documents),
            empty=int((~has_text).sum()),
            with_markup=sum(holds_markup(document.text) for document in documents),
            with_scans=sum(document.notes.scanned_pages > 0 for document in documents),
            with_attachments=sum(document.notes.attachments > 0 for document in documents),
            attachments=sum(document.notes.attachments for document in documents),
            mostly_unquotable=len(unquotable),
            first_unquotable=_first(document.source for document in unquotable),
            words=int(batch.sentences.words.sum()),
            lowest_hashes=_lowest(scrambled(batch.digests[has_text])),
        )

    def __add__(self, other: "TextTotals") -> "TextTotals":
        if not other.documents:
            return self
        return TextTotals(
            documents=self.documents + other.documents,
            empty=self.empty + other.empty,
            with_markup=self.with_markup + other.with_markup,
            with_scans=self.with_scans + other.with_scans,
            with_attachments=self.with_attachments + other.with_attachments,
            attachments=self.attachments + other.attachments,
            mostly_unquotable=self.mostly_unquotable + other.mostly_unquotable,
            first_unquotable=_first(self.first_unquotable + other.first_unquotable),
            words=self.words + other.words,
            lowest_hashes=_lowest(np.frombuffer(self.lowest_hashes + other.lowest_hashes, _HASH)),
        )

    @property
    def repeated(self) -> int:
        """How many documents repeat a text, case and spacing aside. Its first copy is no repeat.

        Past MOST_HASHES distinct texts, their number is estimated from how closely the lowest
        hashes lie (the "k minimum values" sketch). A result within three standard errors of none
        is then given as none, so that chance alone seldom crosses a limit.
        """
        hashes = np.frombuffer(self.lowest_hashes, _HASH)
        texts = self.documents - self.empty
        if len(hashes) < MOST_HASHES:
            return texts - len(hashes)
        repeated = texts - round((MOST_HASHES - 1) * 2**63 / int(hashes[-1]))
        return repeated if repeated > 3 * texts / MOST_HASHES**0.5 else 0

    def means(self) -> dict[str, float]:
        """The figures of a report, each over all the documents. With none, there are none."""
        sums = {
            "empty_share": self.empty,
            "repeated_share": self.repeated,
            "markup_share": self.with_markup,
            "words": self.words,
        }
        return {name: value / self.documents for name, value in sums.items() if self.documents}


def mostly_unquotable(batch: Batch) -> np.ndarray:
    """(documents,) which have so little that may be quoted that the user should be told."""
    return batch.unquotable_fractions > 0.5


def _first(sources: Iterable[str]) -> list[str]:
    return sorted(sources, key=Origin.of)[:MOST_NAMED]


def _lowest(hashes: np.ndarray) -> bytes:
    ordered = np.sort(hashes, kind="stable")  # which merges sorted runs in linear time
    return ordered[np.diff(ordered, prepend=-1) > 0][:MOST_HASHES].astype(_HASH).tobytes()
