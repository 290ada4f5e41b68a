import logging
import threading
from itertools import count

from structsum.cli import main, progress
from structsum.cli.command import set_up_logging
from tests.support.runs import write_articles


def test_the_count_and_the_time_left_come_now_and_then(monkeypatch, capsys):
    set_up_logging()
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": count(0, 4).__next__}))
    assert list(progress.counted("abcdefg", "files", 7)) == list("abcdefg")
    assert capsys.readouterr().err.splitlines() == [
        "3 of 7 files, 0 a second, about 0:00:16 left",
        "6 of 7 files, 0 a second, about 0:00:04 left",
    ]


def test_a_guess_at_the_total_gives_the_time_left_on_a_line_that_a_terminal_rewrites(
    monkeypatch, capsys
):
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": count(0, 10).__next__}))
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    shown = progress.Progress("documents", rewrite=True)
    shown.show(500)
    shown.show(2000, 8000.0)
    shown.close()
    assert capsys.readouterr().err.split("\r\x1b[K")[1:] == [
        "500 documents in 0:00:10, 50 a second",
        "2,000 documents, 100 a second, about 0:01:00 left",
        "",
    ]


def test_a_silent_step_gets_a_heartbeat_that_ends_with_it(monkeypatch):
    set_up_logging()
    heard, threads = threading.Event(), threading.active_count()
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress.log, "filters", [lambda record: heard.set()])
    with progress.heartbeat():
        assert heard.wait(60)
    assert threading.active_count() <= threads
    assert len(logging.getLogger("structsum").handlers) == 1


def test_the_commands_count_on_standard_error(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    write_articles("a.jsonl", range(3))
    (tmp_path / "a.txt").write_text("It rained.\nThe river rose.")
    for command, line in {
        "summarize a.txt a.txt --model lead": "2 of 2 files",
        "rouge --candidates a.txt --references a.txt": "2 of 2 summaries",
        "compare --input a.jsonl --models lead random --output out": "3 documents in",
    }.items():
        assert main(command.split()) == 0
        printed = capsys.readouterr()
        assert line in printed.err
        assert line not in printed.out
