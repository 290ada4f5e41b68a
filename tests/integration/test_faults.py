"""A few trials of the fault campaign, and a full disk."""

import os
import subprocess

import pytest

from benchmarks.faults.campaign import EXPIRED_TOKEN, KILL, KILL_WORKER, REPLACE_INPUT, Campaign
from benchmarks.faults.reading import EXPIRES, ReadingTrials
from benchmarks.faults.site import open_site
from benchmarks.faults.starting import FreshCommand
from benchmarks.faults.targets import (
    PUBLISHING,
    WITH_A_CHECKPOINT,
    WRITING,
    BatchTarget,
    TrainTarget,
)
from tests.integration.commands import records, run

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with open_site(tmp_path_factory.mktemp("faults")) as site:
        yield site


def test_predict_survives_on_a_disk(site):
    campaign = Campaign(BatchTarget(site, "predict", workers=2), seed=1)
    campaign.trial(KILL, PUBLISHING)
    campaign.trial(KILL_WORKER, WRITING)
    campaign.trial(REPLACE_INPUT, WRITING)
    campaign.recover()


def test_a_night_survives_on_ray_and_the_store(site):
    campaign = Campaign(BatchTarget(site, "nightly", on_ray=True, on_store=True), seed=1)
    campaign.trial(KILL, PUBLISHING)
    campaign.trial(EXPIRED_TOKEN, WRITING)
    campaign.trial(KILL_WORKER, WRITING)
    campaign.recover()


def test_a_token_that_expires_within_a_file_publishes_nothing(site):
    ReadingTrials(site, ".parquet", seed=1, start=FreshCommand).trial(EXPIRES)


def test_training_survives(site):
    Campaign(TrainTarget(site), seed=1).trial(KILL_WORKER, WITH_A_CHECKPOINT)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path]
    if os.geteuid() or subprocess.run(mount).returncode:
        pytest.skip("cannot mount a file system")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_a_full_disk_is_one_line_and_harms_nothing(small_disk, corpus):
    predict = ["predict", "--model", "lead", "--output", small_disk / "out", "--overwrite"]
    run(*predict, "--input", corpus["validation"])
    earlier = records(small_disk / "out")
    ballast = small_disk / "ballast"
    free = os.statvfs(small_disk)
    ballast.write_bytes(bytes(free.f_bavail * free.f_frsize - 20_000))

    result = run(*predict, "--input", corpus["test"], status=1)
    assert "space" in result.stderr.splitlines()[-1]
    assert records(small_disk / "out") == earlier
    ballast.unlink()
    run(*predict, "--input", corpus["test"])
    assert len(records(small_disk / "out")) == 100
