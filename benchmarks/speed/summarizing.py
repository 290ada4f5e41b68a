"""From raw text to a summary, in one process."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import structsum
from benchmarks import peers
from benchmarks.commands import header, python, row
from benchmarks.speed.timing import best_of

OURS_ONCE = "import sys, structsum.cli; sys.exit(structsum.cli.main())"
SUMY_ONCE = """
import sys
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from benchmarks.peers import sumy
print(sumy("LexRank")(open(sys.argv[1]).read().split(". "), 3))
"""


def texts(corpora: Path, part: str) -> list[str]:
    return [document.text for document in structsum.read(corpora / f"cnn/{part}.jsonl.gz")]


def summarize_all(
    documents: Iterable[str | structsum.Document], model: str = "news", **budget: Any
) -> list[str]:
    return [each.text for each in structsum.load(model).summarize_many(documents, **budget)]


def summarize_each(documents: Iterable[str], model: str = "news") -> list[str]:
    return [structsum.summarize(text, model=model).text for text in documents]


def in_threads(work: Callable[[list[str]], object], documents: list[str], count: int = 1) -> None:
    """A new thread remembers no stems, so a second turn gains nothing from the first."""
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(work, [documents[first::count] for first in range(count)]))


def library(corpora: Path, scratch: Path) -> None:
    from summa.summarizer import summarize

    warm, unseen = texts(corpora, "validation"), texts(corpora, "test")
    rivals = {
        "summa": lambda documents: [summarize(text, words=70) for text in documents],
        "summarize_many": summarize_all,
        "summarize": summarize_each,
        "summarize_many, news-large": partial(summarize_all, model="news-large"),
    }
    for work in rivals.values():
        work(warm[:10])
    took = best_of(3, {name: partial(in_threads, work, unseen) for name, work in rivals.items()})
    header("Raw text to summary, one core", "Documents a second", "Against summa", "A batch's time")
    for name, own in took.items():
        against, batch = took["summa"] / own, own / took["summarize_many"]
        row(name, f"{len(unseen) / own:,.0f}", f"{against:.1f}x", f"{batch:.2f}x")


def lede(corpora: Path, scratch: Path) -> None:
    """lede gets as many characters for each document as our summary of it has."""
    warm, unseen = texts(corpora, "validation")[:10], texts(corpora, "test")
    every = warm + unseen
    lengths = dict(zip(every, map(len, summarize_all(every, "general")), strict=True))
    rivals: dict[str, Callable[[list[str]], object]] = {
        "lede": lambda documents: [peers.lede(text, lengths[text]) for text in documents],
        "summarize_many, general": partial(summarize_all, model="general"),
        "summarize, general": partial(summarize_each, model="general"),
    }
    for work in rivals.values():
        work(warm)
    took = best_of(5, {name: partial(in_threads, work, unseen) for name, work in rivals.items()})
    header("At the same length, one core", "Documents a second", "Against lede")
    for name, own in took.items():
        row(name, f"{len(unseen) / own:,.0f}", f"{took['lede'] / own:.2f}x")


def threads(corpora: Path, scratch: Path) -> None:
    unseen = texts(corpora, "train")[:2000]
    summarize_all(unseen[:10])
    header("Calling one model", "One thread", "Two threads", "Ratio")
    for name, work in (("summarize_many", summarize_all), ("summarize", summarize_each)):
        one, two = best_of(3, {n: partial(in_threads, work, unseen, n) for n in (1, 2)}).values()
        row(
            name, *(f"{len(unseen) / own:,.0f} a second" for own in (one, two)), f"{one / two:.2f}x"
        )


def start(corpora: Path, scratch: Path) -> None:
    article = scratch / "article.txt"
    article.write_text(texts(corpora, "test")[0])
    calls = [("-c", OURS_ONCE, "summarize", article), ("-c", SUMY_ONCE, article)]
    ours, theirs = best_of(4, {call: partial(python, *call) for call in calls}).values()
    header("One article from a cold process", "sumy", "Ratio")
    row(f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}")


def long_documents(corpora: Path, scratch: Path) -> None:
    lead = structsum.load("lead")
    lines = [each.text for text in texts(corpora, "train")[:700] for each in lead.score(text)]
    summarize_all(lines[:100])
    books = {size: ["\n\n".join(lines[:size])] for size in (1000, 10_000)}
    header("Budget", "1,000 sentences", "10,000 sentences", "Ratio")
    for budget in ({"sentences": 3}, {"ratio": 0.2}):
        runs = {size: partial(summarize_all, book, **budget) for size, book in books.items()}
        short, long = best_of(5, runs).values()
        row(budget, f"{1000 * short:.0f} ms", f"{1000 * long:.0f} ms", f"{long / short:.1f}x")
