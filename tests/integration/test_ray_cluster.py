"""Training on several Ray nodes, with features, checkpoint and model on the object store."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

import structsum
from benchmarks.fault_jobs import command
from benchmarks.processes import end_session, ray_actors
from pipelines.ray_cluster import PRIVATE, QUIET, private_home
from tests.integration.commands import run
from tests.integration.conftest import BUCKET
from tests.integration.servers import HOST, free_ports, server

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def train(s3, corpus):
    """The command's arguments, but for where it runs and what it writes."""
    features = f"s3://{BUCKET}/features"
    inputs = [corpus["train"], corpus["validation"]]
    run("featurize", "--input", *inputs, "--output", features, "--workers", 2)
    return ["train", "--features", features, "--workers", "2"]


@pytest.fixture(scope="module")
def undisturbed(train, tmp_path_factory):
    """The id of the model that one machine trains."""
    model = tmp_path_factory.mktemp("alone") / "model"
    run(*train, "--output", model)
    return structsum.load(model).model_id


@pytest.fixture(scope="module")
def cluster(s3):
    port, dashboard_port = free_ports(2)
    with tempfile.TemporaryDirectory(dir="/tmp") as name, socket.socket() as deaf:
        folder = Path(name)  # a short path, for Ray's sockets
        deaf.bind((HOST, 0))
        environment = os.environ | QUIET | PRIVATE | private_home(folder)
        environment |= {
            "RAY_TMPDIR": name,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            # A cluster reports even that its usage statistics are off.
            "RAY_USAGE_STATS_REPORT_URL": f"http://{HOST}:{deaf.getsockname()[1]}",
            "XDG_CACHE_HOME": platformdirs.user_cache_dir(),
        }
        nodes = [
            sys.executable,
            Path(__file__).with_name("ray_nodes.py"),
            folder,
            port,
            dashboard_port,
        ]
        with server(nodes, folder / "log", (folder / "ready").exists, env=environment) as process:
            yield SimpleNamespace(
                address=f"{HOST}:{port}",
                dashboard=f"http://{HOST}:{dashboard_port}",
                environment=environment,
                process=process,
            )


def test_too_few_cpus_is_an_error(cluster, train, url):
    flags = ["--workers", 9, "--ray-address", cluster.address, "--output", f"{url}/model"]
    assert "too few for 9 workers" in run(*train, *flags, status=1, env=cluster.environment).stderr


def test_a_submitted_job_joins_the_cluster(cluster, train, undisturbed, url):
    ray = Path(sys.executable).with_name("ray")
    entrypoint = command(*train, "--output", f"{url}/model")
    submit = subprocess.Popen(
        [ray, "job", "submit", "--address", cluster.dashboard, "--", *entrypoint],
        env=cluster.environment,
    )
    nodes = set()
    while submit.poll() is None:
        nodes |= {actor.ppid() for actor in trainers(cluster)}
        time.sleep(0.2)
    assert submit.returncode == 0
    assert len(nodes) == 2
    assert structsum.load(f"{url}/model").model_id == undisturbed


def test_losing_a_node_and_then_the_coordinator_changes_nothing(
    cluster, train, undisturbed, s3, url
):
    arguments = [*train, "--ray-address", cluster.address, "--output", f"{url}/model"]
    coordinator = subprocess.Popen(
        command(*arguments),
        stderr=subprocess.PIPE,
        text=True,
        env=cluster.environment,
        start_new_session=True,
    )
    try:
        rounds = (line for line in coordinator.stderr if "round" in line)
        next(rounds)
        node = trainers(cluster)[0].parent()
        assert node.name() == "raylet"
        for process in [node, *node.children(recursive=True)]:
            process.kill()
        for _ in range(3):
            next(rounds)
    finally:
        end_session(coordinator)
    assert s3.exists(f"{url}/model.checkpoint")
    assert not s3.exists(f"{url}/model")

    run(*arguments, "--resume", env=cluster.environment)
    assert structsum.load(f"{url}/model").model_id == undisturbed
    assert s3.find(url) == [f"{url}/model".removeprefix("s3://")]


def trainers(cluster):
    return [actor for actor in ray_actors(cluster.process) if "Worker" in actor.name()]
