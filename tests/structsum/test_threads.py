import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import structsum
from structsum.model.thread_lock import SHORT_TEXT, lock_for
from tests.support.tiny import MARKED, articles


def test_threads_that_share_a_model_get_what_one_thread_does():
    model, documents = structsum.load("news"), [MARKED, *articles(40)]
    alone = list(model.summarize_many(documents))
    shares = [documents[first:] + documents[:first] for first in range(len(documents))]
    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda share: list(model.summarize_many(share)), shares)
        assert list(pool.map(model.summarize, documents * 5)) == alone * 5
        assert list(batches) == [alone[first:] + alone[:first] for first in range(len(documents))]


def test_only_a_short_text_waits_for_its_turn():
    model, short = structsum.load("lead"), "It rained. "
    long = short * (SHORT_TEXT // len(short) + 1)
    expected = model.summarize(short)
    with ThreadPoolExecutor(2) as pool:
        with lock_for(short):
            waiting = pool.submit(model.summarize, short)
            assert pool.submit(model.summarize, long).result(timeout=60).sentences
            assert not waiting.done()
        assert waiting.result(timeout=60) == expected


FORK_DURING_A_TURN = """
import os, signal, threading
import structsum
from structsum.model.thread_lock import lock_for

structsum.summarize("It rained.", model="lead")
holder = threading.Thread(target=lock_for("").__enter__)
holder.start()
holder.join()
if not os.fork():
    signal.alarm(30)
    print(structsum.summarize("It rained.", model="lead"), flush=True)
    os._exit(0)
os.wait()
"""


def test_a_process_forked_during_another_threads_turn_can_summarize():
    command = [sys.executable, "-c", FORK_DURING_A_TURN]
    assert subprocess.check_output(command, text=True) == "It rained.\n"
