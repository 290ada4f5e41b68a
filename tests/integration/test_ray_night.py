"""predict and nightly on a Ray cluster of three nodes, from and to the object store."""

import json
import subprocess

import pytest

import structsum
from benchmarks.processes import busy_ray_workers, command, end_session, kill_node
from tests.integration.commands import records, run
from tests.support.runs import wait_for, write_articles

pytestmark = pytest.mark.integration

DATE = "2026-12-24"
DOCUMENTS = 12_000  # about twelve shares


@pytest.fixture
def night(s3, url, tmp_path):
    """Gives the arguments of a night that writes to a folder, with some more keys."""
    s3.put_file(write_articles(tmp_path / "a.jsonl", range(DOCUMENTS)), f"{url}/in/{DATE}/a.jsonl")
    s3.pipe_file(f"{url}/in/{DATE}/b.jsonl", b"not JSON\n")
    structsum.load("science").save(f"{url}/model")

    def arguments(output, keys=""):
        config = tmp_path / "nightly.toml"
        config.write_text(
            f'input = "{url}/in/{{date}}"\noutput = "{output}/{{date}}"\nmodel = "{url}/model"\n'
            + keys
        )
        return ["nightly", "--config", config, "--date", DATE]

    return arguments


def test_a_night_that_loses_a_node_gives_each_document_once(cluster, night, s3, url, tmp_path):
    run(*night(tmp_path))
    arguments = command(*night(f"{url}/out", f'ray_address = "{cluster.address}"'))
    process = subprocess.Popen(arguments, env=cluster.environment, start_new_session=True)
    nodes = set()

    def is_well_under_way():
        nodes.update(worker.ppid() for worker in busy_ray_workers(cluster.process))
        return len(nodes) == 3 and any("receipt" in path for path in s3.find(f"{url}/out"))

    try:
        wait_for(is_well_under_way, pause=0.1)
        kill_node(busy_ray_workers(cluster.process)[0])
        assert not s3.exists(f"{url}/out/{DATE}/manifest.json"), "the node died too late"
        assert process.wait(300) == 0
    finally:
        end_session(process)

    remote, local = f"{url}/out/{DATE}", tmp_path / DATE
    assert sorted(int(record["id"]) for record in records(remote)) == list(range(DOCUMENTS))
    for kind in ("summaries", "rejects"):
        assert records(remote, kind) == records(local, kind)
    theirs, ours = s3.cat_file(f"{remote}/report.json"), (local / "report.json").read_bytes()
    for key in ("run_id", "counts", "lengths", "evaluation"):
        assert json.loads(theirs)[key] == json.loads(ours)[key]
    assert [path for path in s3.find(url) if "/_work/" in path or "/.lock" in path] == []


def test_nodes_that_join_late_do_the_work(cluster, tmp_path):
    """Every node dies before any share ends, so only their replacements can finish the run."""
    corpus, out = write_articles(tmp_path / "a.jsonl", range(4000)), tmp_path / "out"
    arguments = ["--input", corpus, "--model", "lead", "--output", out]
    process = subprocess.Popen(
        command("predict", *arguments, "--ray-address", cluster.address),
        env=cluster.environment,
        start_new_session=True,
    )
    try:
        wait_for(lambda: len(busy_ray_workers(cluster.process)) == 3, pause=0.1)
        for worker in busy_ray_workers(cluster.process):
            kill_node(worker)
        assert not any(out.glob("_work/*/receipt*")), "the nodes died too late"
        assert process.wait(300) == 0
    finally:
        end_session(process)
    assert sorted(int(record["id"]) for record in records(out)) == list(range(4000))


def test_a_workers_error_is_one_line(cluster, corpus, tmp_path):
    run("featurize", "--input", corpus["test"], "--output", tmp_path / "f")
    [shard] = (tmp_path / "f/features").iterdir()
    content = bytearray(shard.read_bytes())
    content[1000 : len(content) // 2] = bytes(len(content) // 2 - 1000)
    shard.write_bytes(content)
    arguments = ["--features", tmp_path / "f", "--model", "news", "--output", tmp_path / "out"]
    result = run(
        "predict", *arguments, "--ray-address", cluster.address, status=1, env=cluster.environment
    )
    assert result.stderr.splitlines()[-1].startswith(f"error: cannot read {shard}")
    assert list((tmp_path / "out").iterdir()) == []
