"""A PDF that has some scanned pages is read without them, and the log says so."""

import logging

from structsum.core.blocks import Notes
from structsum.core.printable import printable

log = logging.getLogger(__name__)


def warn_of_unread(notes: Notes, path: str) -> None:
    """Name a file of which a part gave no text."""
    if notes.scanned_pages:
        message = "%s: no text was read from %s of its pages, which are pictures; run OCR on it"
        log.warning(message, printable(path), notes.scanned_pages)
