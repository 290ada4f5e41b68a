import ipaddress
import os
import socket
from pathlib import Path

import psutil
import pytest

from pipelines.ray_cluster import ray_session
from structsum.core.errors import StructsumError, UsageError


def is_loopback(address):
    return ipaddress.ip_address(address.ip.removeprefix("::ffff:")).is_loopback


def test_the_private_cluster_stays_on_loopback_and_leaves_nothing_behind(capfd, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    home, others = os.environ["HOME"], psutil.Process().children(recursive=True)
    with ray_session(None, 1) as workers:
        import ray

        workers_home = ray.get(ray.remote(lambda: os.environ["HOME"]).remote())
        folder = Path(ray.get_runtime_context().get_temp_dir())
        started = set(psutil.Process().children(recursive=True)) - set(others)
        sockets = [
            connection
            for connection in psutil.net_connections()
            if connection.pid in {process.pid for process in started}
        ]
        assert folder.exists()
        modes = {each.environ()["RAY_AUTH_MODE"] for each in started if each.name() == "gcs_server"}
        assert modes == {"token"}
    assert workers == 1
    assert workers_home == os.environ["HOME"] == home
    assert sockets
    assert all(is_loopback(end) for each in sockets for end in (each.laddr, each.raddr) if end)
    _, alive = psutil.wait_procs(started, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert not folder.exists()
    assert capfd.readouterr() == ("", "")


def test_an_address_where_nothing_listens_fails_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(StructsumError, match="cannot join"), ray_session(address, 1):
            pass


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.1:port", "http://127.0.0.1:8265"])
def test_a_malformed_address_is_a_wrong_call(address):
    with pytest.raises(UsageError, match="HOST:PORT"), ray_session(address, 1):
        pass
