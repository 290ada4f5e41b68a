"""The table of file formats. A new format is one module and one row here.

A module in `formats/` has `rows(file_range, fields) -> Iterator[Row]`. It yields the `InputError`
of a bad row and goes on, and raises that of a bad file. A module in `documents/` has
`parse(file, options) -> Parsed`, and raises `InputError`.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from structsum.core.optional import require


class Reader(NamedTuple):
    """How one format is recognized and read."""

    module: str  # imported when first needed, so that no one waits for another format's library
    suffixes: tuple[str, ...]
    has_columns: bool = False  # whether users name its fields, so that the field flags apply
    needs: tuple[str, ...] = ()  # the libraries that structsum-lite has only as extras

    @property
    def is_document(self) -> bool:
        """Whether a whole file is one document."""
        return self.module.startswith("documents.")

    def load(self) -> ModuleType:
        require(f"reading {self.suffixes[0]} files", *self.needs)
        return import_module(f"structsum.corpus.{self.module}")


# By the name that --input-format takes.
READERS = {
    "jsonl": Reader("formats.json_lines", (".jsonl", ".ndjson"), has_columns=True),
    "json": Reader("formats.json_values", (".json",), has_columns=True),
    "csv": Reader("formats.delimited", (".csv",), has_columns=True),
    "tsv": Reader("formats.delimited", (".tsv",), has_columns=True),
    "parquet": Reader(
        "formats.parquet",
        (".parquet", ".pq", ".parquet.gzip"),
        has_columns=True,
        needs=("pyarrow",),
    ),
    "arrow": Reader("formats.arrow", (".arrow", ".feather"), has_columns=True, needs=("pyarrow",)),
    "xlsx": Reader("formats.xlsx", (".xlsx", ".xlsm"), has_columns=True),
    "duc": Reader("formats.duc", ("",)),
    "mbox": Reader("formats.mbox", (".mbox",)),
    "warc": Reader("formats.warc", (".warc",)),
    "txt": Reader("documents.plain", (".txt",)),
    "md": Reader("documents.markdown", (".md", ".markdown")),
    "html": Reader("documents.html", (".html", ".htm")),
    "pdf": Reader("documents.pdf", (".pdf",)),
    "docx": Reader("documents.docx", (".docx",)),
    "pptx": Reader("documents.pptx", (".pptx",)),
    "eml": Reader("documents.mail", (".eml",)),
    "srt": Reader("documents.subtitles", (".srt",)),
    "vtt": Reader("documents.subtitles", (".vtt",)),
}
DOCUMENT_FORMATS = tuple(name for name, reader in READERS.items() if reader.is_document)
