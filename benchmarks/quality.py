"""Measure the quality of the summaries on the test splits.

    python -m benchmarks.quality CORPORA [SECTION...] [--work FOLDER]

CORPORA holds cnn/, cnndm/, scisummnet/ and aclsum/. Every model is made by featurize and train with
their defaults, and the first section scores it through predict. Models in --work are used again.
"""

import argparse
import json
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import structsum
from benchmarks import peers
from benchmarks.commands import header, python, row
from structsum import Document, Model
from structsum.evaluation.extracts import extract_scores
from structsum.evaluation.rouge import rouge_scores
from structsum.evaluation.significance import estimate

TESTS = {"cnn": "test", "cnndm": "official-test", "scisummnet": "test", "aclsum": "test"}
SENTENCES = {"cnn": 3, "cnndm": 3, "scisummnet": 5, "aclsum": 3}
WRITTEN = ("cnn", "cnndm", "scisummnet")
PEER_DOCUMENTS = {"cnn": 300, "cnndm": 300, "scisummnet": 25}  # the peers are slow
LEAD = structsum.load("lead")

AnyModel = Model | Path | str


class Corpora:
    def __init__(self, folder: str, work: str) -> None:
        self.folder, self.work = Path(folder), Path(work)

    def path(self, corpus: str, part: str) -> Path:
        return self.folder / corpus / f"{part}.jsonl.gz"

    @cache  # noqa: B019
    def test(self, corpus: str) -> list[Document]:
        return list(structsum.read(self.path(corpus, TESTS[corpus])))

    def model(self, corpus: str, method: str = "structsum", labels: str = "summaries") -> Path:
        features, model = self.work / corpus, self.work / f"{corpus}-{method}-{labels}.model"
        sentences = "gold" if labels == "extract" else SENTENCES[corpus]
        if not model.exists():
            places = ["--input", self.path(corpus, "train"), "--output", features]
            python("-m", "pipelines.featurize", *places)
            flags = ["--method", method, "--labels", labels, "--sentences", sentences]
            python("-m", "jobs.train", "--features", features, "--output", model, *flags)
        return model


def rouge(texts: list[str], documents: list[Document]) -> np.ndarray:
    """By document: ROUGE-1 F, ROUGE-2 F and the length in words."""
    references = [document.summaries for document in documents]
    scores = 100 * rouge_scores(texts, references, measures=("rouge1", "rouge2"))[:, :, 2]
    return np.column_stack([scores, [len(text.split()) for text in texts]])


def loaded(model: AnyModel) -> Model:
    return model if isinstance(model, Model) else structsum.load(model)


def scores(model: AnyModel, documents: list[Document], **budget: Any) -> np.ndarray:
    summaries = loaded(model).summarize_many(documents, **budget)
    return rouge([each.text for each in summaries], documents)


def gain(ours: np.ndarray, theirs: np.ndarray) -> str:
    estimates = (estimate(ours[:, column] - theirs[:, column]) for column in (0, 1))
    return " / ".join(f"{each.mean:+.2f} ± {each.high - each.mean:.2f}" for each in estimates)


def over_lead(model: AnyModel, documents: list[Document], **budget: Any) -> tuple[str, str]:
    budget = budget or {"sentences": loaded(model).budget.amount}  # LEAD must have it too
    ours, lead = scores(model, documents, **budget), scores(LEAD, documents, **budget)
    return gain(ours, lead), f"{ours[:, 2].mean():.0f} / {lead[:, 2].mean():.0f}"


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
    header("Test set", "Documents", "structsum over LEAD", "sumy's best", "summa")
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
        ours = gain(scores(corpora.model(corpus), documents), lead)
        row(corpus, size, ours, f"{best}: {gain(theirs[best], lead)}", gain(theirs["summa"], lead))


def bundled(corpora: Corpora) -> None:
    header("Bundled model", "Test set", "Gain over LEAD", "Words: ours / LEAD")
    for name, tests in (("news", TESTS), ("science", ("scisummnet", "aclsum"))):
        for corpus in tests:
            row(name, corpus, *over_lead(name, corpora.test(corpus), sentences=SENTENCES[corpus]))


def extracts(corpora: Corpora) -> None:
    documents = corpora.test("aclsum")

    def f1(model: Model) -> np.ndarray:
        summaries = model.summarize_many(documents, sentences="gold")
        chosen = [[each.index for each in summary.sentences] for summary in summaries]
        return extract_scores(chosen, [document.extract for document in documents])[:, 2]

    header("aclsum, at the gold length", "Extract F1", "Gain over LEAD")
    li = "indstr-svm:graph=off,slack=shared,features=li-basic"
    for method in ("structsum", "lr:features=rich", li, "svm-map"):
        ours = f1(structsum.load(corpora.model("aclsum", method, "extract")))
        ahead = estimate(ours - f1(LEAD))
        row(
            f"`{method}`",
            f"{ours.mean():.3f}",
            f"{ahead.mean:+.3f} ± {ahead.high - ahead.mean:.3f}",
        )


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
        documents = list(structsum.read(corpora.path(corpus, "train")))
        order = np.random.default_rng(0).permutation(len(documents))
        for size in sizes:
            model = structsum.train(
                [documents[i] for i in order[:size]], sentences=SENTENCES[corpus]
            )
            row(corpus, size, over_lead(model, corpora.test(corpus))[0])


SECTIONS = (
    pipeline,
    equal_length,
    bundled,
    extracts,
    baselines,
    learning_curve,
    packaged,
    logistic,
)


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--work")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpora = Corpora(args.corpora, args.work or scratch)
        for name in args.sections or sections:
            sections[name](corpora)


if __name__ == "__main__":
    main()
