"""Find and end all that a command started. It must have been given a session of its own."""

import os
import subprocess
from contextlib import suppress

import psutil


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


def ray_actors(leader: subprocess.Popen) -> list[psutil.Process]:
    """The actors among them, which Ray names after their class."""
    actors = []
    for member in session_of(leader):
        with suppress(psutil.NoSuchProcess):
            title = " ".join(member.cmdline())
            if title.startswith("ray::") and "IDLE" not in title and "Agent" not in title:
                actors.append(member)
    return actors


def local_workers(leader: subprocess.Popen) -> list[psutil.Process]:
    """The workers of its process pool, without the pool's helpers."""
    workers = []
    for member in session_of(leader):
        with suppress(psutil.NoSuchProcess):
            if "--process-name" in member.cmdline():
                workers.append(member)
    return workers
