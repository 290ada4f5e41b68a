import gzip
import subprocess
import sys
from argparse import ArgumentParser

import pytest

from structsum.cli.input_flags import add_input_flags, read_options
from structsum.core import optional
from structsum.core.errors import StructsumError
from structsum.corpus.demo import write_demo_corpus
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import READERS
from structsum.corpus.reading import read
from structsum.corpus.single import read_document, read_lines
from structsum.corpus.unsupported import unsupported_kind
from tests.support.corpus_files import piped, save

OPTIONS = ReadOptions()


@pytest.mark.parametrize(("name", "text"), [("NOTES", "# A"), ("a.log", "# A"), ("a.MD", "A")])
def test_a_file_of_any_name_is_one_document(tmp_path, name, text):
    assert read_document(str(save(tmp_path / name, b"# A")), OPTIONS).text == text


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("a.RTF", "an RTF document, which is not read; save it as .docx"),
        ("a.odt", "save it as .docx"),
        ("a.rss.gz", "a news feed"),
        ("a.msg", "an Outlook message, which is not read; save it as .eml"),
        ("a.pst", "export it as .mbox"),
        ("a.mbox", r"is a corpus \(mbox\)"),
        ("a.warc.gz", r"is a corpus \(warc\)"),
    ],
)
def test_a_name_that_says_another_format_is_refused_unless_text_is_asked_for(
    tmp_path, name, refusal
):
    path = str(save(tmp_path / name, gzip.compress(b"A.") if name.endswith(".gz") else b"A."))
    with pytest.raises(StructsumError, match=f"{name}.* {refusal}.*--input-format txt"):
        read_document(path, OPTIONS)
    assert read_document(path, ReadOptions(input_format="txt")).text == "A."


def test_no_ending_is_both_read_and_refused():
    endings = [suffix for reader in READERS.values() for suffix in reader.suffixes]
    assert not any(unsupported_kind(f"a{ending}") for ending in endings)


def test_without_pyarrow_its_formats_name_the_extra(monkeypatch):
    monkeypatch.setattr(optional, "is_installed", lambda module: module != "pyarrow")
    for name in ("parquet", "arrow"):
        with pytest.raises(StructsumError, match=r"structsum-lite\[pyarrow\]"):
            READERS[name].load()


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", piped("Café.".encode("utf-16")))
    assert read_document("-", OPTIONS).text == "Café."
    monkeypatch.setattr(sys, "stdin", piped(b"A.\r\nCaf\xe9."))
    with pytest.raises(StructsumError, match=r"standard input: line 2, column 4 .*--encoding"):
        read_document("-", OPTIONS)


def test_lines_end_only_at_line_endings(tmp_path):
    path = save(tmp_path / "a", "\ufeffa\r\n\rb\u2028c\x0cd\ne".encode())
    assert read_lines(str(path), OPTIONS) == ["a", "", "b\u2028c\x0cd", "e"]


def test_reading_a_text_imports_no_other_format(tmp_path):
    program = (
        "import sys; from structsum.corpus import options, reading, single;"
        "single.read_document(sys.argv[1], options.ReadOptions());"
        "sys.exit(len(set(sys.argv[2:]) & sys.modules.keys()))"
    )
    libraries = ["pyarrow", "selectolax", "markdown_it", "pypdfium2", "lxml", "fastwarc", "webvtt"]
    path = save(tmp_path / "a.txt", b"A.")
    subprocess.run([sys.executable, "-c", program, path, *libraries], check=True)


def test_every_option_has_a_flag():
    parser = ArgumentParser()
    add_input_flags(parser)
    assert read_options(parser.parse_args([])) == OPTIONS
    args = parser.parse_args(["--keep-fields", "a", "b", "--max-depth", "9", "--labelled-only"])
    assert read_options(args) == ReadOptions(
        keep_fields=("a", "b"), max_depth=9, labelled_only=True
    )


def test_the_demo_corpus_has_summaries_and_no_extracts(tmp_path):
    parts = {part: list(read(path)) for part, path in write_demo_corpus(tmp_path).items()}
    assert {part: len(papers) for part, papers in parts.items()} == {
        "train": 100,
        "validation": 50,
        "test": 100,
    }
    assert all(paper.sentences and paper.summaries and not paper.extract for paper in parts["test"])
