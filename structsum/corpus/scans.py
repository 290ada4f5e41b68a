"""A PDF that has some scanned pages is read without them, and its reader is told so."""

import logging

from structsum.core.printable import printable
from structsum.corpus.file_range import Record

# How many there are: a field of the PDF's record, and then one of its document's `kept` fields.
SCANNED_PAGES = "structsum.scanned_pages"

log = logging.getLogger(__name__)


def note_scans(record: Record, path: str) -> Record:
    """Warn of a record's scanned pages, and give the field that carries them to a report."""
    if not (pages := record.get(SCANNED_PAGES)):
        return {}
    message = "%s: no text was read from %s of its pages, which are pictures; run OCR on it"
    log.warning(message, printable(path), pages)
    return {SCANNED_PAGES: pages}
