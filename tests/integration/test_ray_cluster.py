"""Training and submitted jobs on several Ray nodes, with their files on the object store."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

import structsum
from benchmarks.processes import busy_ray_workers, command, end_session, kill_node
from benchmarks.servers import ray_cluster
from tests.integration.commands import records, run
from tests.integration.conftest import BUCKET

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
    """A Ray head and three nodes that can reach the store, and take submitted jobs."""
    with ray_cluster(3, dashboard=True) as cluster:
        yield cluster


def test_a_submitted_job_featurizes_as_a_local_run_does(cluster, corpus, url, tmp_path):
    featurize = ["featurize", "--input", corpus["test"], "--output"]
    run(*featurize, tmp_path)
    ray = Path(sys.executable).with_name("ray")
    submit = [ray, "job", "submit", "--address", cluster.dashboard]
    entrypoint = command(*featurize, url, "--ray-address", "auto")
    log = subprocess.check_output([*submit, "--", *entrypoint], env=cluster.environment, text=True)
    assert "the Ray cluster has" in log
    assert len(records(url, "features")) == 100
    assert records(url, "features") == records(tmp_path, "features")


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
        kill_node(trainers(cluster)[0])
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
    return [actor for actor in busy_ray_workers(cluster.process) if "Worker" in actor.name()]
