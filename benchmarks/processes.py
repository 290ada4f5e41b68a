"""Start a command, and find and end all that it started. It needs a session of its own."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("structsum")), *map(str, arguments)]


def session_of(leader: subprocess.Popen) -> list[psutil.Process]:
    """The command's living processes, even those that have lost their parent."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.NoSuchProcess):
            process = psutil.Process(pid)
            if os.getsid(pid) == leader.pid and process.status() != psutil.STATUS_ZOMBIE:
                members.append(process)
    return members


def end_session(leader: subprocess.Popen) -> None:
    while members := session_of(leader):
        for member in members:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    leader.wait()


def busy_ray_workers(leader: subprocess.Popen) -> list[psutil.Process]:
    """The workers that hold an actor or run a task, which Ray then names them after."""
    workers = []
    for member in session_of(leader):
        with suppress(psutil.NoSuchProcess):
            title = " ".join(member.cmdline())
            if title.startswith("ray::") and "IDLE" not in title and "Agent" not in title:
                workers.append(member)
    return workers


def local_workers(leader: subprocess.Popen) -> list[psutil.Process]:
    """The workers of its process pool, without the pool's helpers."""
    workers = []
    for member in session_of(leader):
        with suppress(psutil.NoSuchProcess):
            if "--process-name" in member.cmdline():
                workers.append(member)
    return workers


def kill_node(worker: psutil.Process) -> None:
    """Kill the Ray node that a worker is on, with all its processes."""
    raylet = worker.parent()
    assert raylet.name() == "raylet"
    for process in [raylet, *raylet.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
