"""Build infra/Dockerfile with buildah, and run in the result what the manifests' pods would.

The build takes minutes and root, so these tests have a target of their own: `make test-image`.
"""

import json
import os
import secrets
import shutil
import subprocess

import pytest
import yaml

from tests.integration.commands import records, run
from tests.integration.newsroom import DATE, DOCUMENTS, INFRA, moved_to, write_newsroom
from tests.integration.tools import TOOLS, installed

pytestmark = pytest.mark.integration

USER = 10001
# As in a pod, every process ends with the first. The network has nothing but loopback.
SANDBOX = [
    *("unshare", "--net", "--pid", "--mount-proc", "--kill-child"),
    *("sh", "-c", 'ip link set lo up && "$@"', "sh"),
]


class Image:
    """The image of this checkout. Its layers are kept, so a later build reuses the dependencies."""

    def __init__(self, folder):
        self._buildah = ["buildah", f"--root={TOOLS}/images", f"--runroot={folder}/run"]
        base = installed("base-image", by="tests/integration/install-tools image")
        build = ["build", "--isolation=chroot", "--layers", f"--build-arg=BASE=dir:{base}"]
        self._call(*build, "--tag=structsum", f"--file={INFRA}/Dockerfile", INFRA.parent)
        self._call("rmi", "--prune")
        self.config = json.loads(self._call("inspect", "--type=image", "structsum"))["OCIv1"][
            "config"
        ]
        self.scratch = owned(folder / "tmp")  # every container's /tmp

    def run(self, command, volumes=(), **variables):
        """Run a command in a new container, as the user that the image names."""
        container = self._call("from", "--pull=never", "structsum").strip()
        flags = [f"--volume={volume}" for volume in (f"{self.scratch}:/tmp", *volumes)]
        flags += [f"--env={name}={value}" for name, value in variables.items()]
        try:
            return self._call(
                "run", "--isolation=chroot", *flags, container, "--", *command, inside=SANDBOX
            )
        finally:
            self._call("rm", container)

    def _call(self, *arguments, inside=()):
        command = [*inside, *self._buildah, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=1800)
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout


def owned(folder):
    folder.mkdir(exist_ok=True)
    for path in (folder, *folder.rglob("*")):
        os.chown(path, USER, USER)
    return folder


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("image"))


@pytest.fixture
def newsroom(corpus, tmp_path):
    return write_newsroom(tmp_path / "newsroom", corpus)


def volumes_for(newsroom, config):
    """The data at /newsroom, and a configuration of infra/ where its ConfigMap would be."""
    folder = owned(newsroom.with_name("config"))
    (folder / "nightly.toml").write_text(moved_to("/newsroom", config))
    return [f"{owned(newsroom)}:/newsroom", f"{folder}:/etc/structsum:ro"]


def assert_as_outside_the_image(newsroom):
    outside = newsroom.with_name("outside")
    shutil.copytree(newsroom, outside, ignore=shutil.ignore_patterns("summaries"))
    (outside / "nightly.toml").write_text(moved_to(outside))
    run("nightly", "--config", outside / "nightly.toml", "--date", DATE)
    night = f"summaries/{DATE}"
    assert len(records(newsroom / night)) == DOCUMENTS
    assert records(newsroom / night) == records(outside / night)
    assert {path.stat().st_uid for path in (newsroom / night).rglob("*")} == {USER}


def test_the_image_names_its_user_by_number(image):
    """Kubernetes refuses a name under `runAsNonRoot`, since it cannot tell that one from root."""
    assert image.config["User"] == str(USER)


def test_the_cron_jobs_night_runs_with_only_tmp_to_write_in(image, newsroom, tmp_path):
    job = yaml.safe_load((INFRA / "cronjob.yaml").read_text())["spec"]["jobTemplate"]
    [container] = job["spec"]["template"]["spec"]["containers"]
    read_only_home = f"{owned(tmp_path / 'home')}:/home/structsum:ro"
    image.run(
        [*image.config["Entrypoint"], *container["args"], "--date", DATE],
        [*volumes_for(newsroom, "nightly.toml"), read_only_home],
    )
    assert not list(image.scratch.rglob("*.nbc")), "the image's own kernels did not serve"
    assert_as_outside_the_image(newsroom)


def test_the_ray_jobs_train_a_model_and_run_a_night_with_it(image, newsroom):
    def entrypoint(name):
        return yaml.safe_load(moved_to("/newsroom", name))["spec"]["entrypoint"]

    (newsroom / "models/desk.model").unlink()
    submit = "ray job submit --address=http://127.0.0.1:8265 --"
    script = f"""
        structsum featurize --input /newsroom/articles --output /newsroom/features
        echo {{}} > ~/ray_bootstrap_config.yaml  # or Ray asks cloud metadata services where it is
        ray start --head --num-cpus=2 --node-ip-address=127.0.0.1 --object-store-memory=200000000
        {submit} {entrypoint("rayjob.yaml")} --workers 2
        {submit} {entrypoint("ray-nightly/rayjob.yaml")} --date {DATE}
    """
    image.run(
        ["/bin/bash", "-ce", "--", script],  # KubeRay's own way to start a container
        volumes_for(newsroom, "ray-nightly/nightly.toml"),
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0,  # on any system: use the loopback address
        RAY_USAGE_STATS_REPORT_URL="http://127.0.0.1:9",  # `ray start` reports once regardless
    )
    assert_as_outside_the_image(newsroom)
