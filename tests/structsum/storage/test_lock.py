import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from structsum.core.errors import StructsumError
from structsum.storage import lock
from structsum.storage.lock import FolderLock

HOLD = """
import sys
from structsum.storage.lock import FolderLock
with FolderLock(sys.argv[1]):
    print(flush=True)
    sys.stdin.read()
"""


def take(folder):
    with FolderLock(str(folder)) as held:
        return held.is_held()


def test_the_holder_is_named_and_its_death_frees_the_lock_at_once(tmp_path):
    command = [sys.executable, "-c", HOLD, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(StructsumError, match=f"locked by process {holder.pid} on "):
            take(tmp_path)
        holder.kill()
        holder.stdout.read()  # it has died, though nobody has reaped it
        assert take(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_claim_from_another_machine_lapses_within_five_minutes(tmp_path):
    claim = tmp_path / ".lock-far-away-00000000-999999999-00000000"
    claim.touch()
    with pytest.raises(StructsumError, match="process 999999999 on far-away"):
        take(tmp_path)
    os.utime(claim, (0, time.time() - 290))
    assert take(tmp_path)


def test_the_holder_renews_its_claim(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL", timedelta(milliseconds=10))
    with FolderLock(str(tmp_path)):
        [claim] = tmp_path.iterdir()
        os.utime(claim, (0, 0))
        for _ in range(1000):
            if claim.stat().st_mtime:
                break
            time.sleep(0.01)
        assert claim.stat().st_mtime


def test_of_runs_that_start_together_exactly_one_gets_the_lock(tmp_path):
    together = threading.Barrier(3)

    def contend(_):
        together.wait()
        try:
            with FolderLock(str(tmp_path)):
                together.wait()
                return True
        except StructsumError:
            together.wait()
            return False

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(contend, range(3))) == 1


def test_a_claim_that_is_dated_in_the_future_lapses(tmp_path):
    claim = tmp_path / ".lock-far-away-00000000-999999999-00000000"
    claim.touch()
    os.utime(claim, (0, time.time() + 3600))
    assert take(tmp_path)
