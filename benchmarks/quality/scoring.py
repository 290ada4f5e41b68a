"""The corpora, and how models are scored on their test splits."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import structsum
from benchmarks.commands import python
from structsum import Document, Model
from structsum.evaluation.rouge import rouge_scores
from structsum.evaluation.significance import estimate
from structsum.text.languages import ENGLISH

TESTS = {"cnn": "test", "cnndm": "official-test", "scisummnet": "test", "aclsum": "test"}
BUDGETS = {  # in sentences, and in words
    "cnn": (3, 70),
    "cnndm": (3, 60),
    "scisummnet": (5, 120),
    "meetings": (7, 110),
    "dewiki": (5, 120),
    "orangesum": (2, 35),
    "rusci": (4, 100),
    "vcsum": (3, 150),
}
SENTENCES = {corpus: sentences for corpus, (sentences, _) in BUDGETS.items()} | {"aclsum": 3}
WORDS = {corpus: words for corpus, (_, words) in BUDGETS.items()}
LEAD = structsum.load("lead")

AnyModel = Model | Path | str


class Corpora:
    def __init__(self, folder: str, work: str) -> None:
        self.folder, self.work = Path(folder), Path(work)

    def path(self, corpus: str, part: str) -> Path:
        return self.folder / corpus / f"{part}.jsonl.gz"

    @cache  # noqa: B019
    def test(self, corpus: str) -> list[Document]:
        return list(structsum.read(self.path(corpus, TESTS.get(corpus, "test"))))

    def train(self, corpus: str) -> list[Document]:
        return list(structsum.read(self.path(corpus, "train")))

    def model(self, corpus: str, method: str = "structsum", in_words: bool = False) -> Path:
        """The commands train those of TESTS. The rest are small, and spared the start of Ray."""
        unit, amount = ("words", WORDS[corpus]) if in_words else ("sentences", SENTENCES[corpus])
        path = self.work / f"{corpus}-{method}-{unit}.model"
        if path.exists():
            return path
        if corpus in TESTS:
            places = ["--features", self.features(corpus), "--output", path]
            flags = ["--method", method, "--labels", "summaries", f"--{unit}", amount]
            python("-m", "jobs.train", *places, *flags)
        else:
            model = structsum.train(
                self.train(corpus), method, labels="summaries", **{unit: amount}
            )
            model.save(path)
        return path

    @cache  # noqa: B019
    def features(self, corpus: str) -> Path:
        folder = self.work / corpus
        python(
            "-m", "pipelines.featurize", "--input", self.path(corpus, "train"), "--output", folder
        )
        return folder


def rouge(texts: list[str], documents: list[Document], language: str = ENGLISH) -> np.ndarray:
    """By document: ROUGE-1 F, ROUGE-2 F and the length in words."""
    references = [document.summaries for document in documents]
    measures = ("rouge1", "rouge2")
    scores = 100 * rouge_scores(texts, references, measures=measures, language=language)[:, :, 2]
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
