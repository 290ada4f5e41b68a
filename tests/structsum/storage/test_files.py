import os
import uuid

import pytest

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from structsum.storage.files import exists, open_file, read_bytes, remove, write_bytes
from structsum.storage.listing import changed_files, list_files
from tests.support.corpus_files import RECORDS, WRITERS

NAMES = ["in/2026-12-24/a.txt", "in/2026-12-24/b[1].txt", "in/2026-12-25/c.md", "in/d.txt"]
HIDDEN = ["in/_SUCCESS", "in/.git/e.txt", "in/2026-12-24/_work/f.txt"]


@pytest.fixture(params=["local", "store"])
def root(request, tmp_path):
    root = str(tmp_path) if request.param == "local" else f"memory://{uuid.uuid4().hex}"
    for name in NAMES + HIDDEN:
        write_bytes(f"{root}/{name}", b"abc")
    return root


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("in", ["2026-12-24/a.txt", "2026-12-24/b[1].txt", "2026-12-25/c.md", "d.txt"]),
        ("in/2026-12-24/", ["a.txt", "b[1].txt"]),
        ("in/2026-12-24/b[1].txt", ["b[1].txt"]),
        ("in/_SUCCESS", ["_SUCCESS"]),
        ("in/*/*.md", ["2026-12-25/c.md"]),
        ("in/*-25", ["2026-12-25/c.md"]),
        ("in/**/*.txt", ["2026-12-24/a.txt", "2026-12-24/b[1].txt", "d.txt"]),
        ("in/_S*", ["_SUCCESS"]),
        ("in/{date}/", ["2026-12-25/c.md"]),
        ("in/{date}/*.md", ["2026-12-25/c.md"]),
    ],
)
def test_what_a_path_names(root, path, names):
    files = list_files([f"{root}/{path}"], date="2026-12-25")
    assert [file.name for file in files] == names
    assert all(read_bytes(file.path) == b"abc" and file.size == 3 for file in files)
    assert all(file.modified.endswith("+00:00") for file in files)


def test_a_file_that_is_named_twice_is_listed_once(root):
    assert len(list_files([f"{root}/in", f"{root}/in/d.txt"])) == len(NAMES)


@pytest.mark.parametrize("path", ["gone.txt", "in/*.csv", "in/d.txt/x"])
def test_a_path_that_names_nothing(root, path):
    with pytest.raises(StructsumError, match="no file found at"):
        list_files([f"{root}/in", f"{root}/{path}"])
    assert list_files(f"{root}/{path}", missing_ok=True) == []


def test_write_read_and_remove(root):
    path = f"{root}/new/folder/a"
    with open_file(path, "wb") as file:
        file.write(b"old")
    write_bytes(path, b"new")
    assert read_bytes(path) == b"new"
    remove(path)
    assert not exists(path)
    with pytest.raises(StructsumError, match=r"cannot read .*no such file"):
        read_bytes(path)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_is_read_from_a_url(suffix):
    url = f"memory://{uuid.uuid4().hex}/a{suffix}"
    write_bytes(url, WRITERS[suffix](RECORDS))
    assert next(read(url)).text == RECORDS[0]["text"]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(StructsumError, match="cannot write"):
        write_bytes(tmp_path / "folder", b"abc")
    assert os.listdir(tmp_path) == ["folder"]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    write_bytes(tmp_path / "elsewhere/a.txt", b"abc")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/circle").symlink_to(tmp_path / "in")
    assert [file.name for file in list_files(tmp_path / "in")] == ["link/a.txt"]


def test_paths_that_cannot_be_input(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, message in [
        (tmp_path / "pipe", "a pipe"),
        ("nope://a", "cannot reach"),
        ("", "no file"),
    ]:
        with pytest.raises(StructsumError, match=message):
            list_files(path)


@pytest.mark.parametrize("link", ["a-first", "latest"])
@pytest.mark.parametrize("path", ["", "*", "*/*.txt"])
def test_a_link_beside_its_target_adds_nothing(tmp_path, link, path):
    write_bytes(tmp_path / "day/a.txt", b"abc")
    (tmp_path / link).symlink_to(tmp_path / "day")
    (tmp_path / "day" / f"{link}.txt").symlink_to("a.txt")
    assert [file.name for file in list_files(tmp_path / path)] == ["day/a.txt"]


def test_files_of_one_name_are_told_apart_and_others_keep_theirs(root):
    for name in ("wire/x/a.txt", "blogs/x/a.txt", "blogs/x/b.txt", "z/a.txt"):
        write_bytes(f"{root}/{name}", b"abc")
    files = list_files([f"{root}/wire/x", f"{root}/blogs/x", f"{root}/z/a.txt"])
    assert [file.name for file in files] == ["wire/x/a.txt", "blogs/x/a.txt", "b.txt", "z/a.txt"]


@pytest.mark.parametrize("count", [3, 150])
def test_files_that_changed_since_they_were_listed(root, count):
    for number in range(count):
        write_bytes(f"{root}/many/{number:03}", b"abc")
    files = list_files(f"{root}/many")
    write_bytes(f"{root}/many/new", b"abc")
    assert changed_files(files) == []
    write_bytes(files[0].path, b"abcd")
    remove(files[1].path)
    assert changed_files(files) == files[:2]


def test_a_file_that_was_replaced_with_its_size_and_time_kept_has_changed(tmp_path):
    write_bytes(path := tmp_path / "a.txt", b"abc")
    files, before = list_files(path), path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the system's clock ticks coarsely
        write_bytes(path, b"xyz")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed_files(files) == files
