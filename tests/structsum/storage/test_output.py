import json
import uuid
from contextlib import nullcontext

import pytest

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from structsum.storage import output
from structsum.storage.files import exists, read_bytes, remove, write_bytes
from structsum.storage.folders import names_in
from structsum.storage.listing import list_files
from structsum.storage.manifest import DocumentCounts, Manifest, ShardSize, read_manifest
from structsum.storage.output import open_output, refuse_overlap, refuse_unpublished

OLD, NEW = "a" * 16, "b" * 16


@pytest.fixture(params=["disk", "object store"])
def path(request, tmp_path):
    if request.param == "disk":
        return str(tmp_path / "out [1]")
    return f"memory://bucket/{uuid.uuid4().hex}/out [1]"


def publish(folder, run_id, size=16):
    drafts = {f"summaries/{run_id}-0000{n}.jsonl": f"{folder.work}/{n:032}.jsonl" for n in range(2)}
    for draft in drafts.values():
        write_bytes(draft, run_id.encode())
    manifest = Manifest(
        run_id=run_id,
        finished_at="2026-01-01T00:00:00Z",
        settings={},
        inputs=[],
        counts=DocumentCounts(2, 2, 0),
        files={"summaries": list(drafts)},
        sizes=dict.fromkeys(drafts, ShardSize(bytes=size, rows=1)),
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
    names = ["notes.txt", "summaries/part-00000.jsonl", "_work/a.jsonl", "_work/b/manifest.json"]
    theirs = [f"{path}/{name}" for name in (*names, f"_work/{uuid.uuid4().hex}/notes.txt")]
    for file in theirs:
        write_bytes(file, b"mine")
    run(path, OLD)
    run(path, NEW)
    assert [read_bytes(file) for file in theirs] == [b"mine"] * 5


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


@pytest.mark.parametrize("has_result", [True, False])
def test_a_glob_that_finds_a_run_half_published_is_not_read(path, has_result):
    if has_result:
        run(path, OLD)
        refuse_unpublished(list_files(f"{path}/summaries"))
    write_bytes(f"{path}/_work/{0:032}/manifest.json", b"{}")
    write_bytes(f"{path}/summaries/{NEW}-00000.jsonl", b'{"text": "A."}')
    with pytest.raises(StructsumError, match=f"{NEW}-00000.jsonl is no part of that folder's"):
        next(read(f"{path}/summaries"))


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
            for name in ("move", "remove", "remove_matching", "write_bytes"):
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


@pytest.mark.parametrize(
    ("content", "problem"),
    [(None, "missing"), (b"", "empty"), (b"aaa", "3 bytes, not its 16")],
)
def test_a_shard_that_was_lost_or_cut_is_refused_by_readers_and_mended(path, content, problem):
    run(path, OLD)
    shard = f"{path}/summaries/{OLD}-00001.jsonl"
    with open_output(path) as folder:
        assert folder.is_whole()
        remove(shard) if content is None else write_bytes(shard, content)
        assert not folder.is_whole()
        with pytest.raises(StructsumError, match=f"00001.jsonl .*{problem}"):
            read_manifest(path)
        publish(folder, OLD)
    assert_holds_only(path, OLD)


def test_a_commit_that_lands_after_an_interruption_finds_its_shards(monkeypatch):
    path = f"memory://bucket/{uuid.uuid4().hex}"
    run(path, OLD)
    move, in_flight = output.move, []

    def interrupted_commit(source, target, *permissions):
        if not target.endswith("manifest.json"):
            return move(source, target, *permissions)
        in_flight.append((target, read_bytes(source)))
        raise Killed

    monkeypatch.setattr(output, "move", interrupted_commit)
    with pytest.raises(Killed):
        run(path, NEW)
    write_bytes(*in_flight[0])
    assert read_manifest(path).run_id == NEW


def test_a_draft_that_is_not_as_it_was_written_is_not_published(path):
    run(path, OLD)
    with pytest.raises(StructsumError, match="not as a worker wrote it"), open_output(path) as f:
        publish(f, NEW, size=17)
    assert_holds_only(path, OLD)


@pytest.mark.parametrize("name", ["summaries", "features", "_work"])
def test_nothing_is_deleted_or_written_through_a_link(tmp_path, name):
    other, ours = tmp_path / "other", tmp_path / "ours"
    run(str(other), OLD)
    ours.mkdir()
    (ours / name).symlink_to(other / "summaries")
    with pytest.raises(StructsumError, match="is a link"), open_output(str(ours)) as folder:
        folder.refuse_links([name])
    assert_holds_only(str(other), OLD)


@pytest.mark.parametrize(
    ("given", "out", "is_refused"),
    [
        ("in", "in/out", True),
        ("in", "in", True),
        ("in/*", "in/out", True),
        ("in/**/*.jsonl", "in/deep/out", True),
        ("in/_work/b.jsonl", "in", True),
        ("in", "in/_out", False),
        ("in", "input", False),
        ("in/*.jsonl", "in/out", False),
        ("in/a.jsonl", "in", False),
        ("in/_work/b.jsonl", "in/out", False),
    ],
)
def test_input_and_output_may_not_overlap(path, given, out, is_refused):
    root = path.removesuffix("/out [1]")
    for name in ("in/a.jsonl", "in/_work/b.jsonl"):
        write_bytes(f"{root}/{name}", b"{}")
    refusal = pytest.raises(StructsumError, match="somewhere else") if is_refused else nullcontext()
    with refusal:
        refuse_overlap(f"{root}/{out}", [f"{root}/{given}"], list_files(f"{root}/{given}"))


def test_an_overlap_is_seen_through_a_link(tmp_path):
    write_bytes(tmp_path / "in/a.jsonl", b"{}")
    (tmp_path / "alias").symlink_to(tmp_path / "in")
    with pytest.raises(StructsumError, match="somewhere else"):
        refuse_overlap(f"{tmp_path}/alias/out", [f"{tmp_path}/in"], [])


def test_a_run_that_lost_its_lock_neither_publishes_nor_tidies(path):
    with open_output(path) as folder:
        remove(f"{path}/{names_in(path)[0]}")
        write_bytes(theirs := f"{path}/_work/{'c' * 32}/receipt-0.json", b"")
        with pytest.raises(StructsumError, match="another run took"):
            publish(folder, NEW)
    assert exists(theirs)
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
