"""Whatever replaces a file keeps its permissions, and is at no moment more open than it."""

import os
import struct
from pathlib import Path

import pytest

import structsum
from pipelines.predict import PredictConfig, predict
from structsum.cli import export
from structsum.storage.files import write_bytes
from structsum.storage.output import OutputFolder
from tests.support.corpus_files import RECORDS, save

ACL = "system.posix_acl_access"


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return os.stat(path).st_mode & 0o777


@pytest.mark.parametrize("kept", [0o600, 0o640, 0o400, 0o664])
def test_a_file_has_its_mode_before_it_has_its_content(tmp_path, monkeypatch, kept):
    write_bytes(path := tmp_path / "a", b"old")
    assert mode(path) == 0o644
    path.chmod(kept)
    seen = []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append(mode(file)))
    write_bytes(path, b"new")
    assert (seen, mode(path), path.read_bytes()) == ([kept], kept, b"new")


def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(tmp_path, monkeypatch):
    from structsum.storage.permissions import Permissions

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    write_bytes(tmp_path / "a", b"new", Permissions(0o660, os.getuid(), os.getgid() + 1, None))
    assert mode(tmp_path / "a") == 0o600


def test_an_access_control_list_is_kept(tmp_path):
    write_bytes(path := tmp_path / "a", b"old")
    # The owner may write and one more user read. The group may not, though the mode is 0640.
    entries = [(1, 6, -1), (2, 4, os.getuid()), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, ACL, acl)
    except (AttributeError, OSError):
        pytest.skip("this file system has no access control lists")
    write_bytes(path, b"new")
    assert os.getxattr(path, ACL) == acl


def test_a_run_its_export_and_a_model_stay_private(tmp_path, monkeypatch):
    out, sheet, model = tmp_path / "out", tmp_path / "a.csv", tmp_path / "a.model"

    def run(records):
        path = save(tmp_path / "a.jsonl", records)
        predict(PredictConfig(input=path, output=out, model="lead", workers=1, overwrite=True))
        assert export.main([str(out), str(sheet)]) == 0
        structsum.load("news").save(model)
        return [sheet, model, *filter(Path.is_file, out.glob("[!.]*/*")), *out.glob("*.*")]

    for path in run(RECORDS):
        path.chmod(0o600)
    publish, work_modes = OutputFolder.publish, []

    def watched(folder, *arguments):
        work_modes.append(mode(folder.work))
        publish(folder, *arguments)

    monkeypatch.setattr(OutputFolder, "publish", watched)
    paths = run([*RECORDS, {"id": "bad", "text": None}])
    assert {path.parent.name for path in paths} >= {"summaries", "rejects", "out"}
    assert {mode(path) for path in paths} == {0o600}
    assert work_modes == [0o700]
