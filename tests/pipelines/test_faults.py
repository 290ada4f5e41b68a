"""Real commands, interrupted while their workers run."""

import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from benchmarks.processes import local_workers
from pipelines import predict
from tests.support.runs import flags, has_ended, rows_in, snapshot, wait_for, write_articles

DOCUMENTS = 6000
PREDICT = [sys.executable, "-m", "pipelines.predict"]


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    return write_articles(tmp_path_factory.mktemp("big") / "big.jsonl", range(DOCUMENTS))


@pytest.fixture
def arguments(big, out):
    return flags(input=big, output=out, model="lead", workers=2, overwrite=True)


@pytest.fixture
def earlier(corpus, out):
    """The files of a finished run in the same folder."""
    assert predict.main(flags(input=corpus, output=out, model="lead")) == 0
    return snapshot(out)


@contextmanager
def running(arguments, out):
    """The command and its workers, once a shard is being written. None has a port open."""
    command = psutil.Popen(
        [*PREDICT, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # Tests that a shell runs in the background would hand on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_for(lambda: any(out.glob("_work/*/*.jsonl")) or command.poll() is not None)
        children, workers = command.children(), local_workers(command)
        assert len(workers) == 2
        assert not any(process.net_connections("all") for process in (command, *children))
        yield command, workers
        wait_for(lambda: all(map(has_ended, children)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(command.pid, signal.SIGKILL)
        command.communicate()


def test_a_dead_worker_ends_the_run_with_one_line(arguments, out, earlier):
    with running(arguments, out) as (command, workers):
        workers[-1].kill()
        log = command.communicate(timeout=60)[1]
    assert command.returncode == 1
    assert log.splitlines()[-1].startswith("error: a worker died (SIGKILL")
    assert snapshot(out) == earlier


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_scheduler_leaves_no_process_and_no_file(arguments, out, earlier, stop):
    with running(arguments, out) as (command, _):
        os.killpg(command.pid, stop)
        log = command.communicate(timeout=60)[1]
    assert command.returncode == 128 + stop
    assert "Traceback" not in log
    assert snapshot(out) == earlier


def test_a_killed_run_takes_its_workers_along_and_a_rerun_gives_each_document_once(
    arguments, out, earlier, capsys
):
    with running(arguments, out) as (command, workers):
        for worker in workers:
            worker.suspend()
        assert predict.main(arguments) == 1
        assert f"locked by process {command.pid}" in capsys.readouterr().err
        command.kill()
        for worker in workers:
            worker.resume()
    assert len(list(out.glob("_work/*/receipt*"))) < 5, "the workers went on to the end"
    assert earlier.items() <= snapshot(out).items()

    assert predict.main(arguments) == 0
    assert [row["id"] for row in rows_in(out)] == list(map(str, range(DOCUMENTS)))
    assert sorted(os.listdir(out)) == ["manifest.json", "report.html", "report.json", "summaries"]


@pytest.mark.parametrize("output_format", ["jsonl", "parquet"])
def test_a_disk_that_takes_no_more_is_one_line(arguments, out, earlier, output_format, capfd):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        status = predict.main([*arguments, "--output-format", output_format])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    log = capfd.readouterr().err
    assert status == 1
    assert log.splitlines()[-1].startswith(f"error: cannot write {out}")
    assert "Traceback" not in log
    assert snapshot(out) == earlier


def test_progress_shows_only_on_a_terminal(corpus, out, monkeypatch, capfd):
    arguments = flags(input=corpus, output=out, model="lead", overwrite=True)
    predict.main(arguments)
    assert "\r" not in capfd.readouterr().err
    screen, terminal = pty.openpty()
    with open(terminal, "w") as stderr, open(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr(sys, "stderr", stderr)
        predict.main([*arguments, "--sentences", "1"])
        assert b"30 documents" in shown.read(10_000)
