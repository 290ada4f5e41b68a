"""The default method beside LEAD, the other methods and other tools."""

import json
import warnings

import numpy as np

import structsum
from benchmarks import peers
from benchmarks.commands import header, python, row
from benchmarks.quality.scoring import (
    LEAD,
    SENTENCES,
    TESTS,
    Corpora,
    gain,
    over_lead,
    rouge,
    scores,
)

WRITTEN = ("cnn", "cnndm", "scisummnet")
PEER_DOCUMENTS = {"cnn": 300, "cnndm": 300, "scisummnet": 25}  # the peers are slow


def pipeline(corpora: Corpora) -> None:
    header("Test set", "LEAD", "structsum", "Gain ± 95%", "Oracle", "Words: ours / LEAD")
    for corpus, part in TESTS.items():
        output = corpora.work / f"{corpus}-results"
        flags = ["--model", corpora.model(corpus), "--labels", "summaries", "--overwrite"]
        places = ["--input", corpora.path(corpus, part), "--output", output]
        python("-m", "pipelines.predict", *places, *flags)
        report = json.loads((output / "report.json").read_text())["evaluation"]
        systems, gains = report["systems"], report["gain_over_lead"]
        lead, ours, oracle = (
            " / ".join(f"{100 * systems[name][m]['mean']:.2f}" for m in ("rouge1", "rouge2"))
            for name in ("lead", "model", "oracle")
        )
        margins = [(100 * gains[m]["mean"], 100 * gains[m]["high"]) for m in ("rouge1", "rouge2")]
        paired = " / ".join(f"{mean:+.2f} ± {high - mean:.2f}" for mean, high in margins)
        words = " / ".join(f"{systems[name]['words']['mean']:.0f}" for name in ("model", "lead"))
        row(corpus, lead, ours, paired, oracle, words)


def equal_length(corpora: Corpora) -> None:
    header("Test set, at 70 words", "Gain over LEAD", "Words: ours / LEAD")
    for corpus in ("cnn", "cnndm"):
        row(corpus, *over_lead(corpora.model(corpus), corpora.test(corpus), words=70))


def logistic(corpora: Corpora) -> None:
    header("Test set", "lr:features=rich over LEAD", "Words: lr / LEAD", "structsum over lr")
    for corpus in WRITTEN:
        documents, rival = corpora.test(corpus), corpora.model(corpus, "lr:features=rich")
        ahead = gain(scores(corpora.model(corpus), documents), scores(rival, documents))
        row(corpus, *over_lead(rival, documents), ahead)


def packaged(corpora: Corpora) -> None:
    header("Test set", "Documents", "structsum over LEAD", "sumy's best", "summa", "lede")
    for corpus, size in PEER_DOCUMENTS.items():
        documents, count = corpora.test(corpus)[:size], SENTENCES[corpus]
        split = [[" ".join(each.text.split()) for each in LEAD.score(d)] for d in documents]
        lead = scores(LEAD, documents, sentences=count)
        with warnings.catch_warnings(action="ignore"):
            tools = {name: peers.sumy(name) for name in peers.SUMY} | {"summa": peers.summa}
            theirs = {
                name: rouge([tool(each, count) for each in split], documents)
                for name, tool in tools.items()
            }
        best = max(peers.SUMY, key=lambda name: theirs[name][:, :2].mean())
        model = structsum.load(corpora.model(corpus))
        ours = [each.text for each in model.summarize_many(documents)]
        # lede cannot count sentences, so it gets as many characters as our summary has.
        ledes = [peers.lede(d.text, len(own)) for d, own in zip(documents, ours, strict=True)]
        row(
            corpus,
            size,
            gain(scores(model, documents), lead),
            f"{best}: {gain(theirs[best], lead)}",
            gain(theirs["summa"], lead),
            gain(rouge(ledes, documents), lead),
        )


def bundled(corpora: Corpora) -> None:
    header("Bundled model", "Test set", "Gain over LEAD", "Words: ours / LEAD")
    fields = {"news-large": ("cnn", "cnndm"), "science": ("scisummnet", "aclsum")}
    for name, tests in ({"news": TESTS} | fields | {"general": TESTS}).items():
        for corpus in tests:
            row(name, corpus, *over_lead(name, corpora.test(corpus), sentences=SENTENCES[corpus]))


def baselines(corpora: Corpora) -> None:
    header("scisummnet", "Gain over LEAD", "Words: ours / LEAD")
    for method in ("nb", "lr", "svm", "hmm", "crf", "svm-rank", "svm-map"):
        row(
            f"`{method}`",
            *over_lead(corpora.model("scisummnet", method), corpora.test("scisummnet")),
        )


def learning_curve(corpora: Corpora) -> None:
    header("Corpus", "References", "Gain over LEAD")
    for corpus, sizes in (("cnn", (30, 100, 300, 1000)), ("scisummnet", (10, 30, 100))):
        documents = corpora.train(corpus)
        order = np.random.default_rng(0).permutation(len(documents))
        for size in sizes:
            model = structsum.train(
                [documents[i] for i in order[:size]], sentences=SENTENCES[corpus]
            )
            row(corpus, size, over_lead(model, corpora.test(corpus))[0])
