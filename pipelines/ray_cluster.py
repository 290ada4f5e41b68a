"""Join the user's Ray cluster, or start a private one that stays on this machine."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from pipelines.caller import signal_handlers_kept
from structsum.core.errors import StructsumError, UsageError

# Ray reads these when it is imported.
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # or a scheduler's SIGTERM prints a C++ trace
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or, under `uv run`, each worker is installed anew
    "GRPC_ENABLE_FORK_SUPPORT": "0",  # or Ray may fail to start in a process where Beam ran
}
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: use the loopback address
    "RAY_AUTH_MODE": "token",  # whatever the user's shell says, for a cluster of their own
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # keeps the machine's other users out
    # On a busy machine its processes take longer to start than it allows them.
    "RAY_agent_register_timeout_ms": "300000",
    "RAY_worker_register_timeout_seconds": "300",
}

START_TRIES = 3  # Ray gives a node 30 seconds to start, and has no setting for that
CONNECT_SECONDS = 10
WAIT_FOR_CPUS_SECONDS = 10
OBJECT_STORE_BYTES = 2**29  # only weights and planes pass through it; Ray would take 30% of memory
LONGEST_TEMPORARY_PATH = 20  # Ray's sockets add 80 bytes to it, and a socket's path may have 107

log = logging.getLogger(__name__)


@contextmanager
def ray_session(address: str | None, workers: int | None) -> Iterator[int]:
    """Connect to Ray, and yield the number of workers to start, each of which takes one CPU."""
    address = address or os.environ.get("RAY_ADDRESS")  # `ray job submit` sets it
    with joined(address) if address or is_connected() else _private_cluster(workers):
        yield _claim(workers)


@contextmanager
def joined(address: str | None) -> Iterator[None]:
    """Connect to a cluster. A caller that is connected already keeps its own connection."""
    if is_connected():
        yield
        return
    with _environment(QUIET):
        import ray

        try:
            _join(address or "")
            yield
        finally:
            ray.shutdown()


def private_home(folder: Path) -> dict[str, str]:
    """The variables that keep Ray's processes from asking cloud metadata services where they are.

    Even with usage statistics off they do, unless their home holds a cluster launcher's file.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    return {"HOME": str(folder)}


@contextmanager
def _private_cluster(workers: int | None) -> Iterator[None]:
    with ExitStack() as stack:
        for tries in range(1, START_TRIES + 1):
            try:
                stack.enter_context(_started(workers))
                break
            except Exception as error:  # a start that times out raises no more than that
                cause = str(error).strip().partition("\n")[0].partition(". ")[0]
                if tries == START_TRIES:
                    raise StructsumError(
                        f"Ray did not start on this machine in {tries} tries ({cause}); run again "
                        "when it is less busy, or give --ray-address"
                    ) from error
                log.warning("Ray did not start (%s); trying again", cause)
        yield


@contextmanager
def _started(workers: int | None) -> Iterator[None]:
    with _environment(QUIET | PRIVATE), _temporary_folder() as folder:
        import ray

        others = _descendants()
        try:
            _start(Path(folder), workers)
            yield
        finally:
            started = _descendants() - others
            ray.shutdown(wait_for_processes=True)
            for process in started:  # Ray loses track of some if it is interrupted as it starts
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _start(folder: Path, workers: int | None) -> None:
    import ray

    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # in case Ray was imported before PRIVATE
    # The workers get the real home back, with its cloud credentials and compiled code.
    for_workers = {"env_vars": {"HOME": os.path.expanduser("~")}}
    with _environment(private_home(folder)):
        _init(
            address="local",
            num_cpus=workers,
            num_gpus=0,
            object_store_memory=OBJECT_STORE_BYTES,
            runtime_env=for_workers,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=str(folder),
        )


def is_connected() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def _init(**settings: Any) -> None:
    """`ray.init`, without its handler of SIGTERM and its change to the level of Ray's log."""
    import ray

    ray_log = logging.getLogger("ray")
    level = ray_log.level
    try:
        with signal_handlers_kept():
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **settings)
    except SystemExit as stop:
        if stop.code == signal.SIGTERM:  # Ray's handler took it: pass it to the one that is back
            signal.raise_signal(signal.SIGTERM)
        raise
    finally:
        ray_log.setLevel(level)


def _join(address: str) -> None:
    import ray

    try:
        if address != "auto":
            _knock(address)
        _init(address=address)
    except (OSError, RuntimeError, ray.exceptions.RayError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise StructsumError(
            f"cannot join the Ray cluster at {address} ({cause}); check --ray-address"
        ) from error


def _knock(address: str) -> None:
    """Fail at once if nothing listens there. Ray itself would try for many minutes."""
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        host, port = place.hostname, place.port
    except ValueError:
        host = port = None
    if not host or not port or place.scheme not in ("", "ray"):
        raise UsageError(f"the Ray address {address!r} is not HOST:PORT, ray://HOST:PORT or auto")
    socket.create_connection((host, port), CONNECT_SECONDS).close()


def _claim(workers: int | None) -> int:
    """Check that the workers can start, since one that finds no free CPU waits for ever."""
    import ray

    deadline = time.monotonic() + WAIT_FOR_CPUS_SECONDS
    while (free := int(ray.available_resources().get("CPU", 0))) < (workers or 1):
        if time.monotonic() > deadline:
            raise StructsumError(
                f"the Ray cluster has {free} free CPUs, too few for {workers or 1} workers; "
                "lower --workers or add nodes"
            )
        time.sleep(0.2)
    return workers or free


def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    fits = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TEMPORARY_PATH
    return tempfile.TemporaryDirectory(prefix="ray-", dir=None if fits else "/tmp")


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
