"""Time ROUGE-1, -2 and -Lsum, stemmed, beside rouge-score and rouge-score-rs, on one core.

    python -m benchmarks.rouge CORPUS_FOLDER

Each test document's first three sentences are scored against its first reference.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from structsum.corpus.reading import read
from structsum.evaluation.rouge import rouge_scores
from structsum.text.characters import encode
from structsum.text.sentences import sentence_spans

MEASURES = ["rouge1", "rouge2", "rougeLsum"]
REPEATS = 3


def lead(document):
    if document.sentences:
        return "\n".join(document.sentences[:3])
    spans = sentence_spans(encode([document.text]))
    bounds = zip(spans.starts[:3], spans.ends[:3], strict=True)
    return "\n".join(document.text[start:end] for start, end in bounds)


def structsum(candidates, references):
    return rouge_scores(candidates, [[text] for text in references], measures=MEASURES)[:, :, 2]


def rouge_score(candidates, references):
    from rouge_score.rouge_scorer import RougeScorer

    scores = map(RougeScorer(MEASURES, use_stemmer=True).score, references, candidates)
    return [[score[measure].fmeasure for measure in MEASURES] for score in scores]


def rouge_score_rs(candidates, references):
    from rouge_score_rs.rouge_scorer import RougeScorer

    scores = RougeScorer(MEASURES, use_stemmer=True).score_batch(references, candidates)
    return [[score[measure].fmeasure for measure in MEASURES] for score in scores]


def main(folder):
    os.environ["RAYON_NUM_THREADS"] = "1"
    documents = list(read(str(Path(folder, "test.jsonl.gz"))))
    candidates = [lead(document) for document in documents]
    references = [document.summaries[0] for document in documents]
    print(f"{len(documents)} pairs, best of {REPEATS} runs, in processor time")
    print("| Scorer | Pairs a second | structsum is faster by | Mean F: 1, 2, Lsum |")
    print("|---|---|---|---|")
    rates = {}
    for scorer in (structsum, rouge_score_rs, rouge_score):
        seconds = []
        for _ in range(REPEATS):
            start = time.process_time()
            scores = scorer(candidates, references)
            seconds.append(time.process_time() - start)
        rate = rates[scorer] = len(documents) / min(seconds)
        means = ", ".join(f"{mean:.4f}" for mean in np.mean(scores, axis=0))
        name = scorer.__name__.replace("_", "-")
        print(f"| {name} | {rate:,.0f} | {rates[structsum] / rate:.1f}x | {means} |")


if __name__ == "__main__":
    main(sys.argv[1])
