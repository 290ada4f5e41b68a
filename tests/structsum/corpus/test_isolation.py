"""A file that crashes or hangs a parser costs that file alone, wherever the reader runs."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from structsum.core.errors import InputError, StructsumError
from structsum.corpus import isolation
from structsum.corpus.documents import html
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.options import ReadOptions
from tests.support import bad_parsers
from tests.support.corpus_files import RECORDS, read_all, save, write_with_bad_files

OPTIONS = ReadOptions()


def pid_of_child():
    return parse_in_child(bad_parsers.pid_of_child, "", OPTIONS)


@pytest.mark.parametrize(
    ("parse", "content", "seconds", "code"),
    [
        (bad_parsers.crash, "secret", 60, "parser_failed"),
        (bad_parsers.quote_the_text, "secret", 60, "parser_failed"),
        (bad_parsers.hang, "", 1, "parser_timeout"),
    ],
)
def test_a_failure_is_the_files_and_the_next_is_parsed(parse, content, seconds, code):
    with pytest.raises(InputError) as failure:
        parse_in_child(parse, content, ReadOptions(max_parse_seconds=seconds))
    assert failure.value.code == code
    assert "secret" not in failure.value.message
    assert pid_of_child() == pid_of_child() != os.getpid()


def test_a_child_that_something_else_kills_costs_no_file(tmp_path):
    os.kill(pid_of_child(), signal.SIGKILL)
    assert pid_of_child()
    assert parse_in_child(bad_parsers.die_once, str(tmp_path / "died"), OPTIONS) == "parsed"


def test_a_missing_library_fails_the_run_and_not_the_file():
    with pytest.raises(StructsumError, match="reinstall") as failure:
        parse_in_child(bad_parsers.lack_a_library, "", OPTIONS)
    assert not isinstance(failure.value, InputError)


@pytest.mark.parametrize("python", ["/no/such/python", shutil.which("false")])
def test_a_child_that_cannot_start_fails_the_run_and_not_the_file(tmp_path, monkeypatch, python):
    monkeypatch.setattr(isolation, "_idle", [])
    monkeypatch.setattr(sys, "executable", python)
    with pytest.raises(StructsumError, match="cannot start"):
        read_all(save(tmp_path / "a.pdf", RECORDS))


def test_threads_get_their_own_answers():
    texts = [f"Page {number}." for number in range(40)]
    with ThreadPoolExecutor(3) as threads:
        records = threads.map(html.from_text, texts, [ReadOptions(whole_page=True)] * 40)
    assert [record.content[0].text for record in records] == texts


def test_a_forked_daemon_starts_a_child_of_its_own():
    ours = pid_of_child()
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    worker = context.Process(target=lambda: answers.put(pid_of_child()), daemon=True)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    assert answers.get() != ours == pid_of_child()


def test_a_script_with_no_main_guard_runs_once_and_loses_only_the_bad_files(tmp_path):
    write_with_bad_files(tmp_path / "in")
    (tmp_path / "script.py").write_text(
        "import json, structsum, sys\n"
        "print('started', file=sys.stderr)\n"
        "rejects = []\n"
        "read = structsum.read('in', on_reject=rejects.append, max_parse_seconds=3)\n"
        "print(json.dumps([[each.text for each in read], [each.code for each in rejects]]))\n"
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr == "started\n"
    texts, (hung, crashed) = json.loads(done.stdout)
    assert texts == [RECORDS[0]["text"]] * 2
    assert hung in ("parser_timeout", "parser_failed")  # by which limit it meets first
    assert crashed == "parser_failed"


def test_a_hung_child_does_not_outlive_a_killed_parent(tmp_path):
    marker = tmp_path / "pid"
    program = (
        "import sys; from structsum.corpus import isolation, options;"
        "from tests.support.bad_parsers import hang;"
        "isolation.parse_in_child(hang, sys.argv[1], options.ReadOptions(max_parse_seconds=600))"
    )
    with subprocess.Popen([sys.executable, "-c", program, marker]) as parent:
        while parent.poll() is None and not (marker.exists() and marker.read_text()):
            time.sleep(0.05)
        child = psutil.Process(int(marker.read_text()))
        parent.kill()
    for _ in range(400):
        if not child.is_running() or child.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.05)
    child.kill()
    pytest.fail("the child is still running")
