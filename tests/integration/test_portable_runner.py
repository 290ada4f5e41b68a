"""The pipelines through Beam's portable job API, which is how Flink and Spark take them.

The job service and the worker pool are processes of their own, in another current folder, and
share only the object store with the command.
"""

import os
import sys
from pathlib import Path

import pytest

import structsum
from tests.integration.commands import records, run
from tests.integration.servers import HOST, free_ports, listens, server

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def runner(s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("beam")
    job_port, pool_port = free_ports(2)
    python = [sys.executable, Path(__file__).with_name("on_loopback.py")]
    jobs = ["apache_beam.runners.portability.local_job_service_main", f"--port={job_port}"]
    pool = ["apache_beam.runners.worker.worker_pool_main", f"--service_port={pool_port}"]
    # The pool starts each worker with whichever `python` is first on the path.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with (
        server([*python, *jobs], folder / "jobs.log", lambda: listens(job_port)),
        server([*python, *pool], folder / "pool.log", lambda: listens(pool_port), env=environment),
    ):
        yield [
            "--runner=PortableRunner",
            f"--job_endpoint={HOST}:{job_port}",
            "--environment_type=EXTERNAL",
            f"--environment_config={HOST}:{pool_port}",
        ]


@pytest.fixture
def inputs(s3, url, corpus):
    s3.put_file(corpus["test"], f"{url}/in/a.jsonl")
    s3.put_file(corpus["validation"], f"{url}/in/b.jsonl")
    s3.pipe_file(f"{url}/in/c.jsonl", b'{"id": "c", "sentences": ["Fine."]}\nnot JSON\n')
    return ["--input", f"{url}/in"]


def test_featurize_gives_what_a_local_run_gives(runner, inputs, url, tmp_path):
    run("featurize", *inputs, "--output", f"{url}/out", *runner)
    run("featurize", *inputs, "--output", tmp_path)
    for kind, count in [("features", 151), ("rejects", 1)]:
        assert len(records(tmp_path, kind)) == count
        assert records(f"{url}/out", kind) == records(tmp_path, kind)


def test_predict_gives_what_a_local_run_gives(runner, inputs, url, tmp_path):
    structsum.load("science").save(f"{url}/model")
    remote = run("predict", *inputs, "--model", f"{url}/model", "--output", f"{url}/out", *runner)
    local = run("predict", *inputs, "--model", "science", "--output", tmp_path)
    assert len(records(tmp_path)) == 151
    assert records(f"{url}/out") == records(tmp_path)
    assert remote.stdout.replace(f"{url}/out", str(tmp_path)) == local.stdout
