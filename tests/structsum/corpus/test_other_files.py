"""What else lies in an input folder: pictures, marks of other programs, and what is excluded."""

import logging
import ntpath
import os
import uuid
from types import SimpleNamespace

import pytest

from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.compression import zstd
from structsum.corpus.reading import read
from structsum.storage import files, walking
from structsum.storage.files import write_bytes
from tests.support.corpus_files import RECORDS, ids, json_lines, places, read_all, save
from tests.support.document_files import zipped

NAMES = ["a.txt", "drafts/b.txt", "news/c.md", "news/drafts/d[1].txt"]


def test_a_picture_is_one_reject_and_a_document_that_cannot_be_read_is_a_lost_file(tmp_path):
    for name in ("a.txt", "b.doc", "logo.PNG"):
        save(tmp_path / name, b"A.")
    documents, rejects = read_all(tmp_path)
    assert ids(documents) == ["a.txt:1"]
    assert places(rejects) == [(None, "unknown_format"), (1, "not_text")]
    assert "is a picture" in rejects[1].message
    assert "--exclude" in rejects[1].message


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    ("exclude", "left"),
    [
        ("*.md", "abd"),
        (["*.md", "a.txt"], "bd"),
        ("drafts", "ac"),
        ("./drafts/", "ac"),
        ("news/drafts", "abc"),
        ("news/**/*.txt", "abc"),
        ("d[1].txt", "abc"),
        ("*.pdf", "abcd"),
        ("raft", "abcd"),
    ],
)
def test_exclude_takes_names_folders_and_globs(tmp_path, is_zipped, exclude, left):
    top = tmp_path / "drafts"  # what is above the input is not matched
    contents = {name: os.path.basename(name)[0].encode() for name in NAMES}
    for name, content in ({"in.zip": zipped(contents)} if is_zipped else contents).items():
        save(top / name, content)
    assert "".join(each.text for each in read(top, exclude=exclude)) == left


def test_exclude_takes_whole_paths_is_logged_and_holds_for_references(tmp_path, caplog):
    for name in ("in/a.txt", "in/logo.png", "gold/a.txt", "gold/Logo.gif"):
        save(tmp_path / name, b"A.")
    with caplog.at_level(logging.INFO):
        exclude = [tmp_path / "in/logo.png", "*.gif"]
        [document] = read(tmp_path / "in", references=tmp_path / "gold", exclude=exclude)
    assert document.summaries == ("A.",)
    assert caplog.text.count("--exclude passed over 1 file") == 2
    with pytest.raises(StructsumError, match="--exclude leaves no file"):
        read(tmp_path, exclude="*")
    with pytest.raises(UsageError, match="--exclude is empty"):
        read(tmp_path, exclude=[""])


def test_the_marks_of_emr_windows_and_office_are_not_input():
    top = f"memory://{uuid.uuid4().hex}"
    for name in ("day=1_$folder$", "day=1/Thumbs.db", "desktop.ini", "~$port.docx", "_day=1/a.txt"):
        write_bytes(f"{top}/{name}", b"A.")
    assert ids(read(top)) == ["_day=1/a.txt:1"]


def test_zstd_with_a_long_window_is_read(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    path = save(tmp_path / "a.jsonl.zst", packer.compress(json_lines(RECORDS)) + packer.flush())
    assert len(list(read(path))) == len(RECORDS)


def test_an_archive_from_windows_has_folders(tmp_path):
    members = {"day=1\\a.txt": b"A.", "day=1\\_SUCCESS": b"", "day=2\\": b""}
    [document] = read(save(tmp_path / "a.zip", zipped(members)), keep_fields="day")
    assert (document.source, document.kept) == ("a.zip/day=1/a.txt:1", {"day": "1"})


def test_paths_have_slashes_where_the_system_gives_backslashes(tmp_path, monkeypatch):
    def scandir(folder):
        for entry in os.scandir(folder):
            path = ntpath.join(folder, entry.name)
            yield SimpleNamespace(name=entry.name, path=path, is_symlink=entry.is_symlink)

    save(tmp_path / "day=1/a.txt", b"A.")
    monkeypatch.setattr(walking, "os", SimpleNamespace(**vars(os) | {"scandir": scandir}))
    assert [each.kept for each in read(tmp_path, keep_fields="day")] == [{"day": "1"}]
    monkeypatch.setattr(files, "os", SimpleNamespace(**vars(os) | {"sep": "\\", "path": ntpath}))
    assert files.absolute("C:\\news\\day=1") == "C:/news/day=1"


def test_a_mailbox_that_apple_mail_exported_is_read(tmp_path):
    save(
        tmp_path / "Desk.mbox/mbox", b"From a Thu Dec 24 09:00:00 2026\nSubject: Rain\n\nIt fell.\n"
    )
    save(tmp_path / "Desk.mbox/table_of_contents", b"\0\x0d\xbb\xa0")
    assert [each.title for each in read(tmp_path)] == ["Rain"]


def test_a_folder_of_posts_is_not_passed_over_in_silence(tmp_path, caplog):
    for name in ("a.txt", "_SUCCESS", "_temporary/b.txt", "_posts/c.txt", "_posts/d.txt"):
        save(tmp_path / name, b"A.")
    assert ids(read(tmp_path)) == ["a.txt:1"]
    assert [each.split()[0] for each in caplog.messages if "is not read" in each] == ["_posts"]
    assert len(list(read([tmp_path, tmp_path / "_posts"]))) == 3
