"""Coverage-guided fuzzing of the readers: any bytes give documents, rejects or a StructsumError.

python -m fuzz.readers -max_total_time=120
"""

import json
import logging
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from itertools import product
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["structsum"]):
    from structsum.core.errors import InputError, StructsumError
    from structsum.corpus import splits
    from structsum.corpus.options import ReadOptions
    from structsum.corpus.readers import READERS
    from structsum.corpus.reading import read_split
    from structsum.storage.listing import list_files

    for reader in READERS.values():
        reader.load()

from tests.support.corpus_files import COLUMNAR, COMPRESS, RECORDS
from tests.support.document_files import column, docx, line, paragraph, pdf, zipped
from tests.support.message_files import ALL_WRITERS as WRITERS
from tests.support.message_files import gzipped, mailbox, message, response, webvtt
from tests.support.office_files import pptx, shape, slide

# The fuzzer changes a file's bytes or, for these, what is packed in it: a checksum or a
# compressed stream would otherwise stop nearly every change at the door.
PACKED = {
    "drawing.pdf": lambda data: pdf(data, data[::-1], data),
    "records.warc.gz": lambda data: gzipped([data[:200], data[200:]]),
    "slide.pptx": lambda data: pptx(slide(data.decode(errors="replace"))),
    "body.docx": lambda data: docx(data.decode(errors="replace")),
}
NAMES = [
    *(f"input{suffix}" for suffix in WRITERS),
    *("input.jsonl.gz", "input.csv.zst", "input.jsonl.bz2", "input.json.xz", "input.zip"),
    *("input.warc.gz", "input.mbox.gz"),
    *PACKED,
]
OPTIONS = [
    ReadOptions(),
    ReadOptions(text_field="meta.body", keep_fields=("meta", "meta.day")),
    ReadOptions(max_record_size=150, max_depth=4, literal_quotes=True, summary_list="sentences"),
    ReadOptions(encoding="shift_jis", id_field="none", whole_page=True),
    ReadOptions(text_format="html", backslash_escapes=True, sheet="Sheet1"),
]
LABELLED = {"id": 1, "sentences": ["A b.", "C d."], "extract": [1], "meta": {"body": "E f."}}
MARKUP = """---\na: b\n---\n# T[^1]\n\n- a\n  > *b* [c](d)<br>\n\n|a|\n|-|\n|1|\n\n[^1]: n\n
<title>t</title><header><a href=x>h</a></header><table><tr><td><p>a<br>b</table><svg><g/></svg>"""
REPLY = """Hi Ada,\n\nYes.\n\nRegards,\nBo\n--\x20
On 7 Dec 2026 at 09:00, Ada <a@x> wrote:\n> A?\nB.\n
--- Forwarded message ---\nFrom: Cy <c@x>\nSent: Monday\nSubject: C\n\n>> D.\n"""
CUES = [(0, 1, "<v Ada>a<00:00:00.500><c> b</c>"), (1, 2, "a b\n>> BO: c."), (9, 10, "- [Music]")]


def seeds(name: str) -> list[bytes]:
    if name == "drawing.pdf":
        return [line("A Title", 740, size=16) + column(RECORDS[0]["text"]) + line("1", 40)]
    if name == "body.docx":
        return [(paragraph("A Title", "Title") + paragraph("References", "heading 1")).encode()]
    if name == "slide.pptx":
        return [(shape("A Title", role="title") + shape("A b.", role="body", index=1)).encode()]
    if name == "input.zip":
        return [zipped({"a.csv": WRITERS[".csv"](RECORDS), "day=1/b.txt": b"A."})]
    if name == "records.warc.gz":
        return [WRITERS[".warc"](RECORDS)]
    path = Path(name)
    compress = COMPRESS.get(path.suffix)
    suffix = path.with_suffix("").suffix if compress else path.suffix
    found = [WRITERS[suffix](RECORDS)]
    if suffix in (".md", ".html"):
        found.append(MARKUP.encode())
    elif suffix in (".jsonl", ".json"):
        found.append(WRITERS[suffix]([LABELLED] * 2))
        found.append(b'{"text": {"0": "A b.", "1": NaN}}')
    elif suffix == ".csv":
        found.append(b"""sentences,extract\n"['A \\"b\\".', 'C.']",[0 1]\n""")
    elif suffix in (".eml", ".mbox"):
        mail = message(REPLY, In_Reply_To="<a@x>", Date="7 Dec 2026 09:00 +0100", subject="Ré")
        mail.add_attachment(message(page=f"<blockquote type=cite>{MARKUP}"))
        found.append(bytes(mail) if suffix == ".eml" else mailbox(mail, message(REPLY)))
    elif suffix == ".vtt":
        found += [webvtt(*CUES), webvtt(*CUES[1:])]
    elif suffix == ".warc":
        found.append(response(b"4\r\n<p>A\r\n0\r\n\r\n", "Transfer-Encoding: chunked"))
        found.append(response(COMPRESS[".zst"](b"<p>A."), "Content-Encoding: zstd"))
    elif suffix in COLUMNAR:
        dated = LABELLED | {"meta": {"body": "E f.", "day": date(2026, 1, 2)}}
        found.append(WRITERS[suffix]([dated] * 3))
    return list(map(compress or bytes, found))


def read_bytes_as_input(data: bytes, folder: Path) -> None:
    """The first byte chooses the format and the second the options."""
    if len(data) < 2:
        return
    path = folder / NAMES[data[0] % len(NAMES)]
    options = OPTIONS[data[1] % len(OPTIONS)]
    path.write_bytes(PACKED.get(path.name, bytes)(data[2:]))
    try:
        plan = splits.plan_splits(list_files(path), options, workers=10)
        items = [item for split in plan for item in read_split(split, options)]
    except StructsumError as error:
        str(error).encode()
        return
    json.dumps(list(map(asdict, items)), ensure_ascii=False, allow_nan=False).encode()


def parse_here(parse: Callable, content: object, options: ReadOptions) -> object:
    """Parse in this process, where coverage is seen. Only a library's own failure is a reject."""
    try:
        return parse(content, options)
    except BaseException as error:
        if "/structsum/corpus/" in traceback.extract_tb(error.__traceback__)[-1].filename:
            raise
        raise InputError("parser_failed", type(error).__name__) from error


def main() -> None:
    logging.disable()
    splits.SMALLEST_SPLIT = 1  # so that even these small files are cut up
    for name, module in list(sys.modules.items()):
        if name.startswith("structsum.") and hasattr(module, "parse_in_child"):
            module.parse_in_child = parse_here
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for name, options in product(range(len(NAMES)), range(len(OPTIONS))):
            for number, seed in enumerate(seeds(NAMES[name])):
                (corpus / f"{name}-{options}-{number}").write_bytes(bytes([name, options]) + seed)
        flags_only = all(argument.startswith("-") for argument in sys.argv[1:])
        arguments = [*sys.argv, str(corpus)] if flags_only else sys.argv  # or replay a finding
        atheris.Setup(arguments, lambda data: read_bytes_as_input(data, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
