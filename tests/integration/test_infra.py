"""The manifests, against a real API server with KubeRay's CRDs and the restricted policy.

No operator and no kubelet runs, so no pod starts. test_image.py runs what the pods would.
"""

import json
import subprocess
import time
import tomllib
from importlib.metadata import version

import pytest

from benchmarks.servers import HOST, free_ports, listens, server, tool
from tests.integration.newsroom import INFRA
from tests.integration.tools import installed

pytestmark = pytest.mark.integration


RAY_JOBS = {"train": ("-f", INFRA / "rayjob.yaml"), "night": ("-k", INFRA / "ray-nightly")}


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
        for crd in installed("kuberay-v1.7.0").iterdir():
            output_of(call("create", "-f", crd))
        deadline = time.monotonic() + 60
        while (served := call("get", "rayjobs,raycronjobs")).returncode:  # it takes a moment
            assert time.monotonic() < deadline, served.stderr
            time.sleep(0.2)
        yield call


def output_of(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def validate(kubectl, *source, manifest=None):
    """The server's verdict on files, or on one object. Nothing is stored."""
    strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    return kubectl("apply", *strictly, *(source or ["-f", "-"]), manifest=manifest)


def accepted(kubectl, *source):
    """The objects in some files by their kind, as the server would store them."""
    found = json.loads(output_of(validate(kubectl, *source, "--output=json")))
    return {each["kind"]: each for each in found.get("items", [found])}


def new(api, kind, spec):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": "trial"}, "spec": spec}


def pods_of(job):
    """The pods that the operator makes of a RayJob. The CRD does not hold them to any policy."""
    cluster = job["rayClusterSpec"]
    head = cluster["headGroupSpec"]["template"]["spec"]
    if cluster.get("enableInTreeAutoscaling"):
        autoscaler = {"name": "autoscaler", "image": head["containers"][0]["image"]}
        autoscaler |= cluster.get("autoscalerOptions", {})
        head = head | {"containers": [*head["containers"], autoscaler]}
    workers = [group["template"]["spec"] for group in cluster["workerGroupSpecs"]]
    submitter = job["submitterPodTemplate"]["spec"]
    return [new("v1", "Pod", spec) for spec in (head, *workers, submitter)]


@pytest.fixture(params=RAY_JOBS)
def ray_job(request, kubectl):
    """The `spec` of each RayJob, once KubeRay's CRD has accepted it."""
    return accepted(kubectl, *RAY_JOBS[request.param])["RayJob"]["spec"]


def test_the_cron_job_is_accepted(kubectl):
    assert set(accepted(kubectl, "-k", INFRA)) == {"ConfigMap", "CronJob"}


def test_every_pod_of_a_ray_job_is_accepted_and_has_our_image(kubectl, ray_job):
    for pod in pods_of(ray_job):
        output_of(validate(kubectl, manifest=pod))
        images = {container["image"] for container in pod["spec"]["containers"]}
        assert images == {"registry.example.com/structsum:VERSION"}


def test_a_ray_job_cannot_wait_or_run_for_ever(ray_job):
    assert 0 < ray_job["preRunningDeadlineSeconds"] < ray_job["activeDeadlineSeconds"]


def test_a_ray_job_has_what_the_operator_needs_beyond_the_crd(ray_job):
    assert ray_job["rayClusterSpec"]["authOptions"]["mode"] == "token"
    assert ray_job["rayClusterSpec"]["rayVersion"] == version("ray")


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ({"rayVerison": "2"}, 'unknown field "spec.rayClusterSpec.rayVerison"'),
        ({"authOptions": {"mode": "password"}}, 'Unsupported value: "password"'),
        ({"headGroupSpec": {}}, "headGroupSpec.template: Required value"),
    ],
)
def test_a_mistake_in_a_ray_job_would_be_refused(kubectl, ray_job, mistake, complaint):
    ray_job["rayClusterSpec"] |= mistake
    result = validate(kubectl, manifest=new("ray.io/v1", "RayJob", ray_job))
    assert result.returncode == 1
    assert complaint in result.stderr


def test_a_pod_that_may_run_as_root_would_be_refused(kubectl, ray_job):
    for pod in pods_of(ray_job):
        del pod["spec"]["securityContext"]["runAsNonRoot"]
        result = validate(kubectl, manifest=pod)
        assert result.returncode == 1
        assert "runAsNonRoot" in result.stderr


def test_the_night_finds_its_configuration_on_the_head(kubectl):
    objects = accepted(kubectl, *RAY_JOBS["night"])
    job, config = objects["RayJob"]["spec"], objects["ConfigMap"]
    head = job["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]
    [volume], [mount] = head["volumes"], head["containers"][0]["volumeMounts"]
    [(name, text)] = config["data"].items()
    assert volume["configMap"]["name"] == config["metadata"]["name"]
    assert job["entrypoint"].endswith(f"--config {mount['mountPath']}/{name}")
    assert tomllib.loads(text)["ray_address"] == "auto"


@pytest.mark.parametrize("source", RAY_JOBS.values(), ids=RAY_JOBS)
def test_replacing_makes_a_new_ray_job_and_applying_does_not(kubectl, source):
    def job_after(*verb):
        output_of(kubectl(*verb, *source))
        return output_of(kubectl("get", "rayjobs", "--output=jsonpath={..metadata.uid}"))

    try:
        first = job_after("replace", "--force")
        assert job_after("apply") == first != ""
        assert job_after("replace", "--force") not in (first, "")
    finally:
        output_of(kubectl("delete", *source))


def test_the_night_is_accepted_as_the_template_of_a_ray_cron_job(kubectl):
    job = accepted(kubectl, *RAY_JOBS["night"])["RayJob"]["spec"]
    spec = {"schedule": "0 2 * * *", "timeZone": "Etc/UTC", "jobTemplate": job}
    output_of(validate(kubectl, manifest=new("ray.io/v1", "RayCronJob", spec)))
