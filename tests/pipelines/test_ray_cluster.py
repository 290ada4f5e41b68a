import ipaddress
import os
import socket
import time
from pathlib import Path

import psutil
import pytest

from pipelines.ray_cluster import ray_session
from pipelines.ray_tasks import RayTasks
from structsum.core.errors import StructsumError, UsageError
from tests.support.runs import has_ended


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


def time_out(*_):
    raise Exception("The current node timed out during startup. This could happen because...")


def test_a_ray_that_never_starts_is_one_line(monkeypatch):
    monkeypatch.setattr("pipelines.ray_cluster._start", time_out)
    message = r"in 3 tries \(The current node timed out during startup\); run again"
    with pytest.raises(StructsumError, match=message), ray_session(None, 1):
        pass


@pytest.mark.integration
def test_a_ray_that_timed_out_as_it_started_is_ended_and_started_again(monkeypatch):
    import ray

    get_node, first_try = ray._private.services.get_node, []

    def slow_at_first(*arguments):
        if not first_try:
            first_try.extend(set(psutil.Process().children(recursive=True)) - others)
            time_out()
        return get_node(*arguments)

    others = set(psutil.Process().children(recursive=True))
    monkeypatch.setattr(ray._private.services, "get_node", slow_at_first)
    with ray_session(None, 1):
        assert list(RayTasks().as_completed(abs, [(-3,)], 1)) == [(0, 3)]
        assert first_try
        assert all(map(has_ended, first_try))


@pytest.mark.integration
def test_a_task_that_always_runs_out_of_memory_is_given_up(monkeypatch):
    monkeypatch.setenv("RAY_memory_usage_threshold", "0.0001")  # which Ray alone is over
    monkeypatch.setattr("pipelines.ray_tasks.RETRIES", 1)
    with ray_session(None, 1), pytest.raises(StructsumError, match="ran out of memory again"):
        list(RayTasks().as_completed(time.sleep, [(60,)], 1))
