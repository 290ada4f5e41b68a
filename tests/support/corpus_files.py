"""One small corpus, written in every input format."""

import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from structsum.corpus.compression import zstd
from structsum.corpus.reading import read
from tests.support import document_files

RECORDS = [
    {
        "id": "007",
        "text": 'The café shut; "rents rose," she said.\n\nIt may reopen.',
        "summaries": "A café shut.",
    },
    {
        "id": "1e3",
        "text": "Rain fell, and the river rose.\n\nRoads – all three – closed.",
        "summaries": "Floods.",
    },
    {"id": "x", "text": "A ferry ran late.\n\nNobody minded.", "summaries": "A late ferry."},
]
COMPRESS = {
    ".gz": lambda data: gzip.compress(data, mtime=0),
    ".zst": zstd.compress,
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
}


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def json_array(records):
    return json.dumps(records, ensure_ascii=False, indent=1).encode()


def delimited(records, delimiter=",", **dialect):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect)
    writer.writerows([records[0].keys(), *(record.values() for record in records)])
    return text.getvalue().encode()


def parquet(records, **settings):
    table = records if isinstance(records, pa.Table) else pa.Table.from_pylist(records)
    data = io.BytesIO()
    pq.write_table(table, data, **settings)
    return data.getvalue()


def arrow(records, new_writer=pa.ipc.new_stream, batch_rows=2):
    table = records if isinstance(records, pa.Table) else pa.Table.from_pylist(records)
    data = io.BytesIO()
    with new_writer(data, table.schema) as writer:
        writer.write_table(table, batch_rows)
    return data.getvalue()


def workbook(sheets, hidden=()):
    """An XLSX file of rows by the name of their sheet."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(
        data, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        book.set_properties({"created": datetime(2026, 1, 2)})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return data.getvalue()


def xlsx(records):
    return workbook({"Sheet1": [records[0].keys(), *(record.values() for record in records)]})


def pdf(records):
    return document_files.pdf(document_files.column(records[0]["text"]))


def docx(records):
    return document_files.docx(*map(document_files.paragraph, records[0]["text"].split("\n\n")))


def html(records):
    body = "".join(f"<p>{part}</p>\n" for part in records[0]["text"].split("\n\n"))
    return f"<!doctype html>\n<html><body>\n{body}</body></html>\n".encode()


def sgml(records):
    return "".join(
        f"<DOC>\n<DOCNO> {record['id']} </DOCNO>\n<TEXT>\n{record['text']}\n</TEXT>\n</DOC>\n"
        for record in records
    ).encode()


# By the ending of the file's name. The last six hold neither columns nor references.
WRITERS = {
    ".jsonl": json_lines,
    ".json": json_array,
    ".csv": delimited,
    ".tsv": lambda records: delimited(records, "\t"),
    ".parquet": parquet,
    ".arrow": arrow,
    ".feather": lambda records: arrow(records, pa.ipc.new_file),
    ".xlsx": xlsx,
    ".txt": lambda records: records[0]["text"].encode(),
    ".md": lambda records: records[0]["text"].encode(),
    ".html": html,
    ".pdf": pdf,
    ".docx": docx,
    "": sgml,
}
DELIMITED = (".csv", ".tsv")
COLUMNAR = (".parquet", ".arrow", ".feather")
TABLES = (".jsonl", ".json", *DELIMITED, *COLUMNAR)
PROSE = (".txt", ".md", ".html")
DOCUMENTS = (*PROSE, ".pdf", ".docx")
TEXTUAL = tuple(suffix for suffix in WRITERS if suffix not in (*COLUMNAR, ".xlsx", ".pdf", ".docx"))


def save(path, data):
    """Write bytes, or records in the format that the name says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else WRITERS[path.suffix](data))
    return path


def write_with_bad_files(folder):
    """Two sound files around one that hangs its parser, until memory ends, and one that crashes."""
    save(folder / "a.pdf", RECORDS)
    save(folder / "b.pdf", document_files.endless_pdf())
    save(folder / "c.xlsx", document_files.crashing_xlsx(xlsx(RECORDS)))
    save(folder / "d.pdf", RECORDS)


def read_all(paths, **options):
    """The documents and the rejects."""
    rejects = []
    return list(read(paths, on_reject=rejects.append, **options)), rejects


def ids(documents):
    return [document.id for document in documents]


def places(rejects):
    return [(reject.row, reject.code) for reject in rejects]


def piped(data):
    """Standard input that holds these bytes."""
    return io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)))
