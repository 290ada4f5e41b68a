"""The manifests, against a real Kubernetes API server that enforces the restricted policy."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.integration.servers import HOST, free_ports, listens, server, tool

pytestmark = pytest.mark.integration

INFRA = Path(__file__).parents[2] / "infra"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    store_port, peer_port, port = free_ports(3)
    store, peer = f"http://{HOST}:{store_port}", f"http://{HOST}:{peer_port}"
    (folder / "tokens.csv").write_text("test,tester,1,system:masters\n")
    subprocess.run(
        ["openssl", "genrsa", "-out", folder / "key.pem"], check=True, capture_output=True
    )

    def call(*arguments, manifest=None):
        connection = [
            f"--server=https://{HOST}:{port}",
            f"--certificate-authority={folder}/apiserver.crt",
            f"--cache-dir={folder}/cache",
            "--kubeconfig=/dev/null",
            "--token=test",
        ]
        command = [tool("kubectl"), *connection, *arguments]
        return subprocess.run(command, input=json.dumps(manifest), capture_output=True, text=True)

    etcd = [
        tool("etcd"),
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    api = [
        tool("kube-apiserver"),
        f"--etcd-servers={store}",
        f"--bind-address={HOST}",
        f"--advertise-address={HOST}",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--service-account-key-file=key.pem",
        "--service-account-signing-key-file=key.pem",
        f"--service-account-issuer=https://{HOST}",
        "--disable-admission-plugins=ServiceAccount",
    ]
    policy = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]

    def is_labelled():
        return listens(port) and call("label", "namespace", "default", *policy).returncode == 0

    with (
        server(etcd, folder / "etcd.log", lambda: listens(store_port)),
        server(api, folder / "api.log", is_labelled),
    ):
        yield call


def validate(kubectl, *source, manifest=None):
    strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    return kubectl("apply", *strictly, *source, manifest=manifest)


def ray_pods():
    """The RayJob's pods. Its own schema is the KubeRay operator's, which this server lacks."""
    cluster = yaml.safe_load((INFRA / "rayjob.yaml").read_text())["spec"]["rayClusterSpec"]
    return [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "ray"}, **group["template"]}
        for group in (cluster["headGroupSpec"], *cluster["workerGroupSpecs"])
    ]


def test_the_nightly_job_is_accepted(kubectl):
    result = validate(kubectl, "-k", INFRA)
    assert result.returncode == 0, result.stderr
    assert "cronjob.batch/structsum-nightly" in result.stdout


def test_the_ray_pods_are_accepted(kubectl):
    for pod in ray_pods():
        result = validate(kubectl, "-f", "-", manifest=pod)
        assert result.returncode == 0, result.stderr


def test_a_pod_that_may_run_as_root_would_be_refused(kubectl):
    pod = ray_pods()[0]
    del pod["spec"]["securityContext"]["runAsNonRoot"]
    assert "runAsNonRoot" in validate(kubectl, "-f", "-", manifest=pod).stderr
