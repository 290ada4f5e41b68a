"""Every format against every ordinary variation that applies to it."""

import bz2
import codecs
import csv
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import pytest

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from tests.support.corpus_files import (
    COMPRESS,
    DELIMITED,
    DOCUMENTS,
    PROSE,
    RECORDS,
    TABLES,
    TEXTUAL,
    WRITERS,
    delimited,
    json_lines,
    save,
)

ALL = tuple(WRITERS)


@dataclass
class Variation:
    suffixes: tuple
    data: Callable = lambda data: data
    records: list = field(default_factory=lambda: RECORDS)
    name: str = "corpus{}"
    options: dict = field(default_factory=dict)


def encoded(encoding, mark=b""):
    return lambda data: mark + data.decode().encode(encoding)


def renamed(*names):
    return [dict(zip(names, record.values(), strict=True)) for record in RECORDS]


def written(data):
    return lambda _: data


NESTED = [
    {"meta": {"key": r["id"]}, "payload": {"Body": r["text"], "n": 1}, "summary": r["summaries"]}
    for r in RECORDS
]
VARIATIONS = {
    "clean": Variation(ALL),
    "gzip": Variation(ALL, COMPRESS[".gz"], name="corpus{}.gz"),
    "zstd": Variation(ALL, COMPRESS[".zst"], name="corpus{}.zst"),
    "bzip2": Variation(ALL, COMPRESS[".bz2"], name="corpus{}.bz2"),
    "xz": Variation(ALL, COMPRESS[".xz"], name="corpus{}.xz"),
    "bzip2 in two streams": Variation(
        TEXTUAL, lambda data: b"".join(map(bz2.compress, [data[:9], data[9:]])), name="a{}.bz2"
    ),
    "another name for Parquet": Variation((".parquet",), name="corpus.pq"),
    "pandas's name for Parquet": Variation((".parquet",), name="corpus.parquet.gzip"),
    "a header of 200,000 characters": Variation(
        DELIMITED, records=[{f"column {n:13}": "" for n in range(10_000)} | r for r in RECORDS]
    ),
    "pandas's to_json": Variation((".json",), written(pd.DataFrame(RECORDS).to_json().encode())),
    "pandas's to_json, indented": Variation(
        (".json",), written(pd.DataFrame(RECORDS, index=[9, 10, 2]).to_json(indent=1).encode())
    ),
    "NaN and Infinity": Variation(
        (".json", ".jsonl"), records=[r | {"a": [math.nan, math.inf, -math.inf]} for r in RECORDS]
    ),
    "gzip in two members": Variation(
        ALL, lambda data: b"".join(map(COMPRESS[".gz"], [data[:9], data[9:]])), name="corpus{}.gz"
    ),
    "odd characters in the name": Variation(ALL, name="a [1] *?::é #%20{{x}}{}"),
    "name in another encoding": Variation(ALL, name=os.fsdecode(b"caf\xe9") + "{}"),
    "UTF-8 mark": Variation(TEXTUAL, encoded("utf-8", codecs.BOM_UTF8)),
    "UTF-16LE mark": Variation(TEXTUAL, encoded("utf-16-le", codecs.BOM_UTF16_LE)),
    "UTF-16BE mark": Variation(TEXTUAL, encoded("utf-16-be", codecs.BOM_UTF16_BE)),
    "mark against the flag": Variation(
        TEXTUAL, encoded("utf-8", codecs.BOM_UTF8), options={"encoding": "windows-1252"}
    ),
    "Windows-1252, named": Variation(TEXTUAL, encoded("cp1252"), options={"encoding": "cp1252"}),
    "CRLF": Variation(TEXTUAL, lambda data: data.replace(b"\n", b"\r\n")),
    "CR": Variation(TEXTUAL, lambda data: data.replace(b"\n", b"\r")),
    "no final newline": Variation(TEXTUAL, bytes.rstrip),
    "blank lines around": Variation(TEXTUAL, lambda data: b"\n \n" + data + b"\n\n \n"),
    "blank lines between": Variation((".jsonl",), lambda data: data.replace(b"\n", b"\n\n")),
    "files joined with their marks": Variation(
        (".jsonl",), lambda data: data.replace(b"\n{", b"\n" + codecs.BOM_UTF8 + b"{")
    ),
    "lines named .json": Variation((".json",), written(json_lines(RECORDS))),
    "one line": Variation((".json",), lambda data: data.replace(b"\n", b"")),
    "semicolons": Variation(DELIMITED, written(delimited(RECORDS, ";"))),
    "tabs": Variation(DELIMITED, written(delimited(RECORDS, "\t"))),
    "bars": Variation(DELIMITED, written(delimited(RECORDS, "|"))),
    "all cells quoted": Variation(DELIMITED, written(delimited(RECORDS, quoting=csv.QUOTE_ALL))),
    "a space after each comma": Variation(
        (".csv",), written(delimited(RECORDS, quoting=csv.QUOTE_ALL).replace(b'","', b'", "'))
    ),
    "a title above the header": Variation(DELIMITED, lambda data: b'Export, "final,,\n\n' + data),
    "Excel's sep line": Variation(DELIMITED, written(b"sep=;\n" + delimited(RECORDS, ";"))),
    "empty rows": Variation(
        (*DELIMITED, ".xlsx"), records=[RECORDS[0], dict.fromkeys("abc", ""), *RECORDS[1:]]
    ),
    "the header again": Variation(
        DELIMITED, written(delimited(RECORDS[:1]) + delimited(RECORDS[1:]))
    ),
    "an unnamed index column": Variation(TABLES, records=[{"": 0} | r for r in RECORDS]),
    "upper case and spaces": Variation(
        (*TABLES, ".xlsx"), records=renamed("ID ", " TEXT", "Summaries")
    ),
    "usual names": Variation(TABLES, records=renamed("id", "Article", "highlights")),
    "named fields": Variation(
        TABLES,
        records=renamed("Key", "Story Text", "a.b"),
        options={"id_field": "key", "text_field": "story_text", "summary_field": "a.b"},
    ),
    "nested fields": Variation(
        tuple(suffix for suffix in TABLES if suffix not in DELIMITED),
        records=NESTED,
        options={"id_field": "meta.key", "text_field": "payload.body"},
    ),
}


@pytest.mark.parametrize(
    ("name", "suffix"),
    [(name, suffix) for name, variation in VARIATIONS.items() for suffix in variation.suffixes],
)
def test_a_variation_reads_as_the_clean_file_does(tmp_path, name, suffix):
    variation = VARIATIONS[name]
    data = variation.data(WRITERS[suffix](variation.records))
    path = save(tmp_path / variation.name.format(suffix), data)

    documents = list(read(path, **variation.options))

    expected = RECORDS[:1] if suffix in DOCUMENTS else RECORDS
    assert [d.text.strip().splitlines() for d in documents] == [
        r["text"].splitlines() for r in expected
    ]
    if suffix not in DOCUMENTS:
        assert [d.id for d in documents] == [r["id"] for r in expected]
    if suffix in (*TABLES, ".xlsx"):
        assert [d.summaries for d in documents] == [(r["summaries"],) for r in expected]
    assert documents[0].source.encode()  # it holds nothing that UTF-8 cannot


@pytest.mark.parametrize("suffix", [*TABLES, ".txt"])
def test_megabytes_of_text_come_back_as_they_were(tmp_path, suffix):
    text = (
        ' A long, "quoted" sentence; it runs on,\r\nand on\u2028and\ton, past many lines' * 30_000
    )
    [document] = read(save(tmp_path / f"book{suffix}", [{"text": text}]))
    assert document.text == text


@pytest.mark.parametrize("suffix", [".jsonl", ".json", *DELIMITED, *PROSE])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_an_encoding_is_never_guessed(tmp_path, suffix, encoding):
    path = save(tmp_path / f"a{suffix}", WRITERS[suffix](RECORDS).decode().encode(encoding))
    with pytest.raises(StructsumError, match=r"line \d+, column \d+ .*--encoding"):
        list(read(path))


@pytest.mark.parametrize("suffix", [*TABLES, ".txt"])
def test_a_stray_nul_is_text(tmp_path, suffix):
    [document] = read(save(tmp_path / f"a{suffix}", [{"text": "From a PDF.\0"}]))
    assert document.text == "From a PDF.\0"


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_format_can_be_named(tmp_path, suffix):
    name = {".feather": "arrow", "": "duc"}.get(suffix, suffix[1:])
    path = save(tmp_path / "export.dat", WRITERS[suffix](RECORDS))
    assert next(read(path, input_format=name)).text == RECORDS[0]["text"]
    with pytest.raises(StructsumError, match="--input-format"):
        next(read(path))
