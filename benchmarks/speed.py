"""Measure speed and memory, each as a ratio within this run. Use an otherwise idle machine.

    python -m benchmarks.speed CORPORA [SECTION...]

CORPORA holds cnn/ and cnndm/. Every kernel is compiled and loaded before a clock starts, on other
documents than those that are timed.
"""

import argparse
import cProfile
import gzip
import pstats
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

from threadpoolctl import threadpool_limits

import structsum
from benchmarks import rouge as rouge_speed
from benchmarks.commands import header, python, row
from benchmarks.training import BASE_DOCUMENTS, featurized, train

SUMY_ONCE = """
import sys
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from benchmarks.peers import sumy
print(sumy("LexRank")(open(sys.argv[1]).read().split(". "), 3))
"""
JOBS = {
    "predict": ("pipelines.predict", "--model", "news", "--summary-field", "none"),
    "featurize": ("pipelines.featurize", "--feature-set", "rich"),
}
OURS_ONCE = "import sys, jobs.cli; sys.exit(jobs.cli.main())"


def seconds(work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def texts(corpora, part):
    return [document.text for document in structsum.read(corpora / f"cnn/{part}.jsonl.gz")]


def summarize_all(documents, **budget):
    return [each.text for each in structsum.load("news").summarize_many(documents, **budget)]


def library(corpora, scratch):
    from summa.summarizer import summarize

    warm, unseen = texts(corpora, "validation"), texts(corpora, "test")
    summarize_all(warm), summarize(warm[0])
    theirs = seconds(lambda: [summarize(text, words=70) for text in unseen])
    many = seconds(lambda: summarize_all(unseen))
    single = seconds(lambda: [structsum.summarize(text) for text in unseen])
    header("Raw text to summary, one core", "Documents a second", "Against summa")
    for name, took in (("summa", theirs), ("summarize_many", many), ("summarize", single)):
        row(name, f"{len(unseen) / took:,.0f}", f"{theirs / took:.1f}x")


def profile(corpora, scratch):
    unseen, profiler = texts(corpora, "train"), cProfile.Profile()
    summarize_all(texts(corpora, "validation"))
    profiler.runcall(summarize_all, unseen)
    stats = pstats.Stats(profiler)
    stages = ("sentence_spans", "tokenize", "_compute", "look_up", "of_words", "of_pairs")
    header("Function", "Share of summarize_many")
    for name in (*stages, "arrange", "search", "_summaries"):
        took = sum(each[3] for key, each in stats.stats.items() if key[2] == name)
        row(name, f"{took / stats.total_tt:.0%}")
    networks = [each[3] for key, each in stats.stats.items() if key[0].endswith("network.py")]
    row("the networks", f"{max(networks) / stats.total_tt:.0%}")


def start(corpora, scratch):
    article = scratch / "article.txt"
    article.write_text(texts(corpora, "test")[0])
    calls = [("-c", OURS_ONCE, "summarize", article), ("-c", SUMY_ONCE, article)]
    ours, theirs = (min(python(*call).seconds for _ in range(4)) for call in calls)
    header("One article from a cold process", "sumy", "Ratio")
    row(f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}")


def long_documents(corpora, scratch):
    lead = structsum.load("lead")
    lines = [each.text for text in texts(corpora, "train")[:700] for each in lead.score(text)]
    summarize_all(lines[:100])
    header("Budget", "1,000 sentences", "10,000 sentences", "Ratio")
    for budget in ({"sentences": 3}, {"ratio": 0.2}):
        short, long = (
            min(seconds(lambda t=text, b=budget: summarize_all([t], **b)) for _ in range(3))
            for text in ("\n\n".join(lines[:size]) for size in (1000, 10_000))
        )
        row(budget, f"{1000 * short:.0f} ms", f"{1000 * long:.0f} ms", f"{long / short:.1f}x")


def rouge(corpora, scratch):
    print()
    rouge_speed.main(corpora / "cnn")


def uncompressed(corpora, scratch, step=1):
    parts = sorted((corpora / "cnndm").glob("*.jsonl.gz"))
    lines = chain.from_iterable(gzip.decompress(p.read_bytes()).splitlines(True) for p in parts)
    path = scratch / f"every-{step}.jsonl"
    path.write_bytes(b"".join(islice(lines, 0, None, step)))
    return path


def run_job(job, corpus, workers):
    with tempfile.TemporaryDirectory(dir=corpus.parent) as output:
        return python("-m", *job, "--input", corpus, "--output", output, "--workers", workers)


def beam(corpora, scratch):
    whole = uncompressed(corpora, scratch)
    documents = list(structsum.read(whole, summary_field="none"))
    summarize_all(texts(corpora, "validation"))
    in_library = seconds(lambda: summarize_all(documents))
    print(f"\nThe library summarizes {len(documents):,} documents in memory in {in_library:.1f} s.")
    header("Command", "One worker", "Of the library's rate", "Two against one")
    for name, job in JOBS.items():
        one, two = (run_job(job, whole, workers).seconds for workers in (1, 2))
        row(name, f"{one:.1f} s", f"{in_library / one:.0%}", f"{one / two:.2f}x")
    scored = run_job(JOBS["predict"][:3], whole, 1).seconds
    row("predict, scoring every document", f"{scored:.1f} s", f"{in_library / scored:.0%}", "")


def memory(corpora, scratch):
    sizes = [uncompressed(corpora, scratch, step) for step in (30, 3)]
    header("Command", "Peak memory", "At 10x the corpus")
    for name, job in JOBS.items():
        run_job(job, sizes[0], 1)  # compiling would raise the first peak
        small, large = (run_job(job, corpus, 1).peak_bytes for corpus in sizes)
        row(name, f"{small / 1e6:.0f} MB", f"{large / small:.2f}x")


def training(corpora, scratch):
    features = featurized(corpora, BASE_DOCUMENTS, scratch)
    one, two = train(features, workers=1), train(features, workers=2, rounds=12)
    small = train(featurized(corpora, BASE_DOCUMENTS // 4, scratch), workers=1, rounds=3)
    logistic = logistic_seconds(corpora)
    per_document = (one.worker_bytes - small.worker_bytes) / (BASE_DOCUMENTS * 3 / 4)
    header("Training on cnndm", "")
    row("One worker, start to end", f"{one.seconds:.0f} s in {one.rounds} rounds")
    row("scikit-learn's fit alone", f"{logistic:.0f} s; ratio {one.seconds / logistic:.2f}")
    rounds = f"{one.round_seconds:.2f} s and {two.round_seconds:.2f} s"
    row("A round, one worker and two", f"{rounds}; {one.round_seconds / two.round_seconds:.2f}x")
    row("A worker's memory for a document", f"{per_document / 1000:.1f} KB")


def logistic_seconds(corpora):
    """scikit-learn's defaults, on a matrix that is built before the clock starts."""
    from sklearn.linear_model import LogisticRegression

    from structsum.baselines.examples import examples_of
    from structsum.features.featurizer import featurize, in_batches

    documents = list(islice(structsum.read(corpora / "cnndm/train.jsonl.gz"), BASE_DOCUMENTS))
    model = structsum.train(documents[:500], "lr:features=rich,c=1", sentences=3)
    batches = (featurize(some, model.families) for some in in_batches(documents))
    examples = examples_of(batches, model.parts.scorer.encoder, model.budget, "summaries")
    matrix = examples.features()
    return seconds(lambda: LogisticRegression().fit(matrix, examples.labels))


SECTIONS = (library, profile, start, long_documents, rouge, beam, memory, training)


def main():
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        for name in args.sections or sections:
            sections[name](args.corpora, Path(scratch))


if __name__ == "__main__":
    main()
