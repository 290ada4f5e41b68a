"""A few trials of the fault campaign, and a full disk."""

import os
import subprocess

import pytest

from benchmarks import fault_jobs
from benchmarks.faults import INTERRUPT, KILL, KILL_WORKER, Campaign
from tests.integration.commands import records, run

pytestmark = pytest.mark.integration


def test_predict_survives(tmp_path):
    campaign = Campaign(fault_jobs.predict(tmp_path), seed=1)
    campaign.trial(KILL, "publishing")
    campaign.trial(KILL_WORKER, "with workers")
    campaign.trial(INTERRUPT, "with workers")


def test_training_survives(tmp_path):
    campaign = Campaign(fault_jobs.train(tmp_path), seed=1)
    campaign.trial(KILL_WORKER, "with a checkpoint")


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
