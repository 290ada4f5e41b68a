"""Start a server on loopback, and end it with everything that it started."""

import ipaddress
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from benchmarks.processes import end_session, session_of

HOST = "127.0.0.1"
TOOLS = Path(__file__).parents[2] / ".tools/conda/bin"


def tool(name):
    if not (TOOLS / name).exists():
        pytest.fail(f"{name} is missing: run tests/integration/install-tools")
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
        deadline = time.monotonic() + 120
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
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
