"""Servers on loopback, for benchmarks and integration tests: an object store, a Ray cluster."""

import ipaddress
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import psutil

from benchmarks.processes import end_session, session_of
from pipelines.ray_cluster import PRIVATE, QUIET, private_home

HOST = "127.0.0.1"
TOOLS = Path(__file__).parents[1] / ".tools/conda/bin"


def tool(name):
    if not (TOOLS / name).exists():
        raise RuntimeError(f"{name} is missing: run tests/integration/install-tools")
    return TOOLS / name


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


@contextmanager
def server(command, log, ready, **options):
    """Run `command` until the block ends, once `ready()` is true. It must stay on loopback."""
    with log.open("w") as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=log.parent,
            start_new_session=True,
            **options,
        )
    try:
        deadline = time.monotonic() + 300
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        yield process
        assert _beyond_loopback(process) == []
    finally:
        end_session(process)


def _beyond_loopback(process):
    members = {member.pid for member in session_of(process)}
    return [
        connection
        for connection in psutil.net_connections()
        if connection.pid in members
        and not all(
            ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback
            for end in (connection.laddr, connection.raddr)
            if end
        )
    ]


def store_variables(port):
    """What leads a process to the store at a port, and to nothing else."""
    return {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "test",  # SeaweedFS reads these too, and then needs them
        "AWS_SECRET_ACCESS_KEY": "test",
    }


@contextmanager
def object_store(folder):
    """Run SeaweedFS, and give the port of its S3 API."""
    flags = [
        f"-{service}.{port}"
        for service in ("s3", "master", "volume", "filer")
        for port in ("port", "port.grpc")
    ]
    ports = free_ports(len(flags))
    command = [
        tool("weed"),
        "server",
        f"-dir={folder}",
        f"-ip={HOST}",
        "-s3",
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=100",
        "-volume.minFreeSpace=100MiB",
        f"-filer.localSocket={folder}/filer.sock",
        f"-s3.localSocket={folder}/s3.sock",
        *(f"{flag}={port}" for flag, port in zip(flags, ports, strict=True)),
    ]
    environment = os.environ | store_variables(ports[0])
    with server(command, folder / "log", lambda: listens(ports[0]), env=environment):
        yield ports[0]


@dataclass(frozen=True)
class RayCluster:
    address: str
    dashboard: str
    environment: dict[str, str]  # for a command that joins it
    process: subprocess.Popen


@contextmanager
def ray_cluster(nodes, dashboard=False):
    """A head with no CPU and nodes of one CPU each, which inherit this process's variables."""
    port, dashboard_port = free_ports(2)
    with tempfile.TemporaryDirectory(dir="/tmp") as name, socket.socket() as deaf:
        folder = Path(name)  # a short path, for Ray's sockets
        deaf.bind((HOST, 0))
        environment = os.environ | QUIET | PRIVATE | private_home(folder)
        environment |= {
            "RAY_TMPDIR": name,
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            # A cluster reports even that its usage statistics are off.
            "RAY_USAGE_STATS_REPORT_URL": f"http://{HOST}:{deaf.getsockname()[1]}",
            "XDG_CACHE_HOME": platformdirs.user_cache_dir(),
        }
        script = Path(__file__).with_name("ray_nodes.py")
        command = [sys.executable, "-P", script, nodes, port, dashboard_port if dashboard else 0]
        with server(command, folder / "log", (folder / "ready").exists, env=environment) as process:
            url = f"http://{HOST}:{dashboard_port}"
            yield RayCluster(f"{HOST}:{port}", url, environment, process)
