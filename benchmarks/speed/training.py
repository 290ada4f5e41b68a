"""The train command on cnndm: beside scikit-learn's logistic regression, and with `context=on`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import structsum
from benchmarks.commands import header, python, row
from benchmarks.speed.timing import seconds
from benchmarks.training_run import featurized, train
from structsum.features.featurizer import featurize, in_batches
from structsum.learning.examples import examples_of
from structsum.learning.extracts import target_extracts

CONTEXT_DOCUMENTS = 10_000  # about three minutes on one worker


def training(corpora: Path, scratch: Path) -> None:
    documents = list(structsum.read(corpora / "cnndm/train.jsonl.gz"))
    size, quarter = len(documents), len(documents) // 4
    small = train(featurized(corpora, quarter, scratch), workers=1)  # it also loads every kernel
    features = featurized(corpora, size, scratch)
    one, two = (train(features, workers) for workers in (1, 2))
    logistic = seconds(logistic_fit(documents))
    header("Training on cnndm", "One worker", "Two workers")
    for stage in one.stages:
        row(stage, *(f"{run.stages[stage]:.1f} s" for run in (one, two)))
    row("Start to end", *(f"{run.seconds:.1f} s, {run.rounds} rounds" for run in (one, two)))
    against = (f"{run.seconds / logistic:.2f}x" for run in (one, two))
    row(f"Against scikit-learn's fit alone, {logistic:.1f} s", *against)
    # A round waits for the slower worker, so the median is unsteady.
    for name, fraction in (("A round: the median", 0.5), ("The fastest tenth", 0.1)):
        alone, shared = (np.quantile(run.round_seconds, fraction) for run in (one, two))
        row(name, f"{alone:.3f} s", f"{shared:.3f} s, {alone / shared:.2f}x")
    per_document = (one.worker_bytes - small.worker_bytes) / (size - quarter)
    row("A worker's memory for one more document", f"{per_document / 1000:.1f} KB", "")


def context(corpora: Path, scratch: Path) -> None:
    def run(features: Path, workers: int, *flags: object) -> tuple[float, str]:
        model = scratch / "context.model"
        flags += ("--features", features, "--output", model, "--workers", workers)
        method = ("--method", "structsum:context=on", "--sentences", 3)
        took = seconds(lambda: python("-m", "jobs.train", *method, *flags))
        return took, structsum.load(model).model_id

    run(featurized(corpora, 100, scratch), 1)  # it compiles every kernel
    features = featurized(corpora, CONTEXT_DOCUMENTS, scratch)
    held_out = ("--validation", corpora / "cnndm/validation.jsonl.gz")
    (one, first_id), (two, second_id) = (run(features, workers, *held_out) for workers in (1, 2))
    header(f"`context=on`, on {CONTEXT_DOCUMENTS:,} of cnndm", "One worker", "Two workers")
    row("Start to end", f"{one:.1f} s", f"{two:.1f} s, {one / two:.2f}x")
    row("The model's id", first_id, second_id)


def logistic_fit(documents: list[structsum.Document]) -> Callable[[], object]:
    """scikit-learn's defaults, on a matrix that is built before the clock starts."""
    from sklearn.linear_model import LogisticRegression

    model = structsum.train(documents[:500], "lr:features=rich,c=1", sentences=3)
    batches = (featurize(some, model.families) for some in in_batches(documents))
    labelled = ((batch, target_extracts(batch, model.budget, "summaries")) for batch in batches)
    examples = examples_of(labelled, model.content.scorer.encoder)
    matrix = examples.inputs()
    return lambda: LogisticRegression().fit(matrix, examples.labels)
