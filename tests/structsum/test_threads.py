from concurrent.futures import ThreadPoolExecutor

import structsum
from tests.support.tiny import MARKED, articles


def test_threads_that_share_a_model_get_what_one_thread_does():
    model, documents = structsum.load("news"), [MARKED, *articles(40)]
    alone = list(model.summarize_many(documents))
    shares = [documents[first:] + documents[:first] for first in range(len(documents))]
    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda share: list(model.summarize_many(share)), shares)
        assert list(pool.map(model.summarize, documents * 5)) == alone * 5
        assert list(batches) == [alone[first:] + alone[:first] for first in range(len(documents))]
