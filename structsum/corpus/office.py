"""Check a DOCX, PPTX or XLSX file, each a zip archive of XML parts, before its parser gets it."""

import io
import zipfile

from structsum.corpus.limits import check_expansion, damaged, needs_password
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import wrong_format

_LOCKED = "EncryptedPackage".encode("utf-16-le")  # the part that Office wraps a locked file in


def check_package(content: bytes, kind: str, folder: str, options: ReadOptions) -> None:
    """Refuse a file that is locked, cut short, of another kind, or expands too far.

    Args:
        content: The whole file.
        kind: What it should be, for a message: "a Word document".
        folder: Where a file of that kind keeps its parts: "word/".
        options: They hold the limit on expansion.
    """
    if not content.startswith(b"PK"):
        raise needs_password() if _LOCKED in content else wrong_format(kind, content)
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise damaged("its zip archive cannot be read") from None
    if not any(part.filename.startswith(folder) for part in parts):
        raise wrong_format(kind, content)
    check_expansion(sum(part.file_size for part in parts), len(content), options)
