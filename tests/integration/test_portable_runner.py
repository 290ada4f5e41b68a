"""The pipelines through Beam's portable job API, which is how Flink and Spark take them.

Two runners serve it here: Prism, and the job service of Beam's Python SDK. They and the worker pool
are processes of their own, in another current folder, and share only the store with the command.
"""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from apache_beam.portability.api import beam_job_api_pb2, beam_job_api_pb2_grpc

import structsum
from benchmarks.processes import command
from benchmarks.servers import HOST, free_ports, listens, server
from tests.integration.commands import records, run
from tests.integration.tools import installed

pytestmark = pytest.mark.integration

PYTHON = [sys.executable, Path(__file__).with_name("on_loopback.py")]
PRISM = "prism-v2.78.0"


@contextmanager
def service(command, port_flag, tmp_path_factory, **options):
    """Run a server on a free port, and yield its address."""
    [port] = free_ports(1)
    log = tmp_path_factory.mktemp("beam") / "log"
    with server([*command, f"{port_flag}={port}"], log, lambda: listens(port), **options):
        yield f"{HOST}:{port}"


@pytest.fixture(scope="module")
def pool(s3, tmp_path_factory):
    command = [*PYTHON, "apache_beam.runners.worker.worker_pool_main"]
    # The pool starts each worker with whichever `python` is first on the path.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with service(command, "--service_port", tmp_path_factory, env=environment) as address:
        yield ["--environment_type=EXTERNAL", f"--environment_config={address}"]


@pytest.fixture
def prism(tmp_path_factory):
    command = [installed(PRISM), "--serve_http=false"]
    with service(command, "--job_port", tmp_path_factory) as address:
        yield address


@pytest.fixture(scope="module")
def python_service(tmp_path_factory):
    command = [*PYTHON, "apache_beam.runners.portability.local_job_service_main"]
    with service(command, "--port", tmp_path_factory) as address:
        yield address


@pytest.fixture(params=["prism", "python_service"])
def runner(request, pool):
    address = request.getfixturevalue(request.param)
    return ["--runner=PortableRunner", f"--job_endpoint={address}", *pool]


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


def test_the_command_starts_a_prism_that_it_is_shown(corpus, tmp_path):
    predict = ["predict", "--input", corpus["test"], "--model", "science", "--output"]
    run(*predict, tmp_path / "prism", "--runner=PrismRunner", "--prism_location", installed(PRISM))
    run(*predict, tmp_path / "local")
    assert len(records(tmp_path / "local")) == 100
    assert records(tmp_path / "prism") == records(tmp_path / "local")


def test_a_runners_own_flags_reach_it(prism, pool, inputs, url):
    """These two are Flink's, which defines them in Java. Prism keeps any flag with the job."""
    own = ["--checkpointing_interval", "60000", "--object_reuse"]
    runner = ["--runner=PrismRunner", f"--job_endpoint={prism}", *pool]
    run("featurize", *inputs, "--output", f"{url}/out", *runner, *own, "--workers", 3)
    assert len(records(f"{url}/out", "features")) == 151

    received = [job.pipeline_options for job in jobs_of(prism)]
    [options] = [each for each in received if "beam:option:object_reuse:v1" in each]
    assert options["beam:option:object_reuse:v1"] is True
    assert options["beam:option:checkpointing_interval:v1"] == "60000"
    assert options["beam:option:parallelism:v1"] == "3"


def test_sigterm_cancels_the_job(prism, corpus, tmp_path):
    states = beam_job_api_pb2.JobState
    with socket.create_server((HOST, 0)) as silent_pool:  # so that the job never gets on
        runner = ["--runner=PortableRunner", f"--job_endpoint={prism}"]
        runner += ["--environment_type=EXTERNAL"]
        runner += [f"--environment_config={HOST}:{silent_pool.getsockname()[1]}"]
        arguments = command("featurize", "--input", corpus["test"], "--output", tmp_path, *runner)
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if "has the job" in line)
            process.send_signal(signal.SIGTERM)
            assert "Traceback" not in process.stderr.read()
        assert process.returncode == 143
        [job] = jobs_of(prism)
        assert job.state in (states.CANCELLING, states.CANCELLED)


def jobs_of(address):
    with grpc.insecure_channel(address) as channel:
        stub = beam_job_api_pb2_grpc.JobServiceStub(channel)
        return stub.GetJobs(beam_job_api_pb2.GetJobsRequest()).job_info
