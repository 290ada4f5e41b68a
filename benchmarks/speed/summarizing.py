"""From raw text to a summary, in one process."""

import cProfile
import pstats
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import structsum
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
STAGES = {  # each as functions of which none calls another
    "Splitting": ["sentences.py:sentence_spans"],
    "Tokenizing and stemming": ["tokens.py:tokenize", "characters.py:encode", "spans.py:measure"],
    "Sentence features": [f"{name}.py:_compute" for name in ("layout", "wording", "similarity")],
    "The networks' inputs": [
        "counts.py:look_up",
        *(f"inputs.py:{name}" for name in ("__init__", "of_words", "of_pairs")),
    ],
    "The networks": ["network.py:probabilities"],
    "Laying out the objective": ["coverage.py:arrange", "coverage.py:coverage"],
    "The search": ["search.py:search", "rules.py:candidates"],
}


def texts(corpora: Path, part: str) -> list[str]:
    return [document.text for document in structsum.read(corpora / f"cnn/{part}.jsonl.gz")]


def summarize_all(documents: Iterable[str | structsum.Document], **budget: Any) -> list[str]:
    return [each.text for each in structsum.load("news").summarize_many(documents, **budget)]


def library(corpora: Path, scratch: Path) -> None:
    from summa.summarizer import summarize

    warm, unseen = texts(corpora, "validation"), texts(corpora, "test")
    summarize_all(warm), summarize(warm[0])
    took = best_of(
        2,
        {
            "summa": lambda: [summarize(text, words=70) for text in unseen],
            "summarize_many": lambda: summarize_all(unseen),
            "summarize": lambda: [structsum.summarize(text, model="news").text for text in unseen],
        },
    )
    header("Raw text to summary, one core", "Documents a second", "Against summa")
    for name, own in took.items():
        row(name, f"{len(unseen) / own:,.0f}", f"{took['summa'] / own:.1f}x")


def profile(corpora: Path, scratch: Path) -> None:
    unseen, profiler = texts(corpora, "train"), cProfile.Profile()
    summarize_all(texts(corpora, "validation"))
    profiler.runcall(summarize_all, unseen)
    stats: Any = pstats.Stats(profiler).strip_dirs()
    took = {f"{file}:{name}": each[3] for (file, _, name), each in stats.stats.items()}
    shares = {name: sum(took[x] for x in parts) / stats.total_tt for name, parts in STAGES.items()}
    header("Stage", "Share of summarize_many")
    for name, share in (shares | {"The rest": 1 - sum(shares.values())}).items():
        row(name, f"{share:.0%}")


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
