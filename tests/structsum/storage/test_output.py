import json
import uuid

import pytest

from structsum.core.errors import StructsumError
from structsum.storage import output
from structsum.storage.files import exists, read_bytes, remove, write_bytes
from structsum.storage.folders import names_in
from structsum.storage.manifest import DocumentCounts, Manifest, read_manifest
from structsum.storage.output import open_output

OLD, NEW = "a" * 16, "b" * 16


@pytest.fixture(params=["disk", "object store"])
def path(request, tmp_path):
    if request.param == "disk":
        return str(tmp_path / "out [1]")
    return f"memory://bucket/{uuid.uuid4().hex}/out [1]"


def publish(folder, run_id):
    drafts = {f"summaries/{run_id}-0000{n}.jsonl": f"{folder.work}/{n}" for n in range(2)}
    for draft in drafts.values():
        write_bytes(draft, run_id.encode())
    manifest = Manifest(
        run_id=run_id,
        finished_at="2026-01-01T00:00:00Z",
        settings={},
        inputs=[],
        counts=DocumentCounts(2, 2, 0),
        files={"summaries": list(drafts)},
    )
    report = f"structsum {run_id}".encode()
    folder.publish(manifest, drafts, {"report.json": report, "report.html": report})


def run(path, run_id):
    with open_output(path) as folder:
        publish(folder, run_id)


def assert_holds_only(path, run_id):
    manifest = read_manifest(path)
    assert manifest.run_id == run_id
    assert sorted(f"summaries/{name}" for name in names_in(f"{path}/summaries")) == manifest.shards
    assert sorted(names_in(path)) == ["manifest.json", "report.html", "report.json", "summaries"]
    assert run_id.encode() in read_bytes(f"{path}/report.html")


def test_a_new_run_replaces_the_old(path):
    run(path, OLD)
    run(path, NEW)
    assert_holds_only(path, NEW)


def test_files_of_others_are_never_deleted(path):
    theirs = [f"{path}/notes.txt", f"{path}/summaries/part-00000.jsonl"]
    for file in theirs:
        write_bytes(file, b"mine")
    run(path, OLD)
    run(path, NEW)
    assert [read_bytes(file) for file in theirs] == [b"mine", b"mine"]


@pytest.mark.parametrize("name", ["manifest.json", "report.html"])
def test_a_file_of_others_with_one_of_our_names_is_refused(path, name):
    write_bytes(f"{path}/{name}", b'{"name": "my web app"}')
    with pytest.raises(StructsumError, match="not structsum's"):
        run(path, NEW)
    assert names_in(path) == [name]


def test_a_file_is_refused_as_the_folder(path):
    write_bytes(path, b"mine")
    with pytest.raises(StructsumError, match="is a file"):
        run(path, NEW)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("steps", range(11))
def test_dying_at_any_step_of_publishing_leaves_one_whole_result(path, steps, monkeypatch):
    run(path, OLD)
    allowed = iter(range(steps))

    def mortal(change):
        def step(*arguments):
            if next(allowed, None) is None:
                raise Killed
            change(*arguments)

        return step

    def doomed_run(patch):
        with open_output(path) as folder:
            for name in ("move", "remove", "remove_folder", "write_bytes"):
                patch.setattr(output, name, mortal(getattr(output, name)))
            publish(folder, NEW)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        doomed_run(patch)

    manifest = read_manifest(path)
    assert {read_bytes(f"{path}/{name}") for name in manifest.shards} == {manifest.run_id.encode()}
    assert manifest.run_id == (NEW if steps >= 6 else OLD)
    with open_output(path):
        pass
    assert_holds_only(path, manifest.run_id)


def test_a_folder_that_lost_a_shard_is_not_whole(path):
    run(path, OLD)
    with open_output(path) as folder:
        assert folder.is_whole()
        remove(f"{path}/summaries/{OLD}-00001.jsonl")
        assert not folder.is_whole()
        publish(folder, OLD)
    assert_holds_only(path, OLD)


def test_a_run_that_lost_its_lock_neither_publishes_nor_tidies(path):
    with open_output(path) as folder:
        remove(f"{path}/{names_in(path)[0]}")
        write_bytes(f"{path}/_work/usurper/shard", b"")
        with pytest.raises(StructsumError, match="another run took"):
            publish(folder, NEW)
    assert exists(f"{path}/_work/usurper/shard")
    assert not exists(f"{path}/manifest.json")


def test_an_unfinished_folder_is_refused(path):
    write_bytes(f"{path}/summaries/{OLD}-00000.jsonl", b"")
    with pytest.raises(StructsumError, match="not a finished output folder"):
        read_manifest(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"counts": None}, "damaged"),
        ({"files": {"features": ["../../secret.parquet"]}}, "outside its folder"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(path, change, message):
    run(path, OLD)
    fields = json.loads(read_bytes(f"{path}/manifest.json"))
    write_bytes(f"{path}/manifest.json", json.dumps(fields | change).encode())
    with pytest.raises(StructsumError, match=message):
        read_manifest(path)
