"""ROUGE-1, -2 and -Lsum, stemmed, beside rouge-score and rouge-score-rs, on one core."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import structsum
from benchmarks.commands import header, row
from benchmarks.speed.timing import best_of
from structsum.evaluation.rouge import rouge_scores

MEASURES = ["rouge1", "rouge2", "rougeLsum"]


def ours(candidates: list[str], references: list[str]) -> ArrayLike:
    return rouge_scores(candidates, [[text] for text in references], measures=MEASURES)[:, :, 2]


def rouge_score(candidates: list[str], references: list[str]) -> ArrayLike:
    from rouge_score.rouge_scorer import RougeScorer

    scores = map(RougeScorer(MEASURES, use_stemmer=True).score, references, candidates)
    return [[score[measure].fmeasure for measure in MEASURES] for score in scores]


def rouge_score_rs(candidates: list[str], references: list[str]) -> ArrayLike:
    from rouge_score_rs.rouge_scorer import RougeScorer

    scores = RougeScorer(MEASURES, use_stemmer=True).score_batch(references, candidates)
    return [[score[measure].fmeasure for measure in MEASURES] for score in scores]


SCORERS = {"structsum": ours, "rouge-score-rs": rouge_score_rs, "rouge-score": rouge_score}


def rouge(corpora: Path, scratch: Path) -> None:
    """LEAD's summary of each test document is scored against its first reference."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    documents = list(structsum.read(corpora / "cnn/test.jsonl.gz"))
    candidates = [each.text for each in structsum.load("lead").summarize_many(documents)]
    references = [document.summaries[0] for document in documents]
    runs = {name: partial(scorer, candidates, references) for name, scorer in SCORERS.items()}
    took = best_of(3, runs)
    header("Scorer", "Pairs a second", "structsum is faster by", "Mean F: 1, 2, Lsum")
    for name, own in took.items():
        means = ", ".join(f"{mean:.4f}" for mean in np.mean(runs[name](), axis=0))
        row(name, f"{len(documents) / own:,.0f}", f"{own / took['structsum']:.1f}x", means)
