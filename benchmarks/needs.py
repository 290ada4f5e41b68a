"""Fit the model of needs, and write its weights into the package.

    python -m benchmarks.needs CORPORA

CORPORA holds `needs/train.jsonl.gz`. Each record has a `text`, its sentences as `gold_split`, and
for each of those `is_prose` and its `needs`, each with the sentences that it is `met_by`.
"""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from structsum import Document
from structsum.features.featurizer import featurize
from structsum.selection.needs import bundled
from structsum.selection.needs.clues import NOT_PROSE, REFERENCE, UNSEEN, Clue
from structsum.selection.needs.finding import find_needs

L2 = 0.5  # chosen by cross-validation
LEARNED = [clue for clue in Clue if clue.name not in bundled.JUDGED]


class Labelled(NamedTuple):
    """A document with its gold sentences."""

    document: Document
    spans: np.ndarray  # (gold sentences, 2)
    is_prose: list[bool]
    needs: list[list[set[int]]]  # by gold sentence and need, the sentences that meet it

    def covered(self, spans: Iterable[Sequence[int]]) -> set[int]:
        """The gold sentences of which some spans cover half."""
        starts, ends = self.spans.T
        overlaps = [
            (np.minimum(end, ends) - np.maximum(start, starts)).clip(0) for start, end in spans
        ]
        return set(np.flatnonzero(2 * sum(overlaps) >= ends - starts).tolist())

    def lacks(self, sentences: set[int], summary: set[int]) -> bool:
        return any(not need & summary for sentence in sentences for need in self.needs[sentence])

    def is_flawed(self, spans: Iterable[Sequence[int]]) -> bool:
        chosen = self.covered(spans)
        is_prose = all(self.is_prose[sentence] for sentence in chosen)
        return not chosen or not is_prose or self.lacks(chosen, chosen)


def read_labelled(corpora: Path, part: str) -> list[Labelled]:
    with gzip.open(corpora / "needs" / f"{part}.jsonl.gz") as lines:
        return [_labelled(json.loads(line)) for line in lines]


def _labelled(record: dict) -> Labelled:
    spans, end = [], 0
    for sentence in record["gold_split"]:
        start = record["text"].index(sentence, end)
        end = start + len(sentence)
        spans.append((start, end))
    needs = [[set(need["met_by"]) for need in own] for own in record["needs"]]
    document = Document(record["text"], id=record["id"])
    return Labelled(document, np.array(spans), record["is_prose"], needs)


def fit(corpus: Sequence[Labelled]) -> dict[str, float]:
    """Maximize the likelihood of each example's label: it is flawed if any unmet need is real."""
    examples = [example for labelled in corpus for example in _examples(labelled)]
    labels = np.array([label for _, label, _ in examples])
    counts = np.array([count for *_, count in examples])
    owners = np.array([row for row, (clues, *_) in enumerate(examples) for _ in clues])
    clues = np.concatenate([clues for clues, *_ in examples])
    has_clue = sparse.csr_array(clues[:, None] >> np.array(LEARNED) & 1, dtype=np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = has_clue @ weights
        costs = np.bincount(owners, np.logaddexp(0, log_odds), len(labels)) + 1e-6
        losses = np.where(labels, -np.log(-np.expm1(-costs)), costs)
        d_costs = counts * np.where(labels, -1 / np.expm1(costs), 1)
        d_weights = has_clue.T @ (d_costs[owners] * special.expit(log_odds))
        return counts @ losses + L2 * weights @ weights / 2, d_weights + L2 * weights

    best = optimize.minimize(loss, np.zeros(len(LEARNED)), jac=True, method="L-BFGS-B")
    return {
        clue.name: round(weight, 3) for clue, weight in zip(LEARNED, best.x.tolist(), strict=True)
    }


def _examples(labelled: Labelled) -> Iterator[tuple[np.ndarray, bool, float]]:
    """Each sentence alone and in some company: its unmet needs' clues, its label, and a count."""
    batch = featurize([labelled.document], ())
    needs = find_needs(batch, bundled.WORDS)
    spans = list(zip(batch.sentences.starts, batch.sentences.ends, strict=True))
    gold = [labelled.covered([span]) for span in spans]
    is_learned = needs.clues < 1 << min(Clue[name] for name in bundled.JUDGED)
    prose = [at for at, own in enumerate(gold) if any(labelled.is_prose[each] for each in own)]
    for sentence, own in enumerate(gold):
        rows = np.arange(*needs.offsets[sentence : sentence + 2])
        rows = rows[is_learned[rows]]
        is_prose = bool(own) and all(labelled.is_prose[each] for each in own)
        if len(of_form := rows[needs.kinds[rows] == NOT_PROSE]):
            yield needs.clues[of_form], not is_prose, 1
        rows = rows[np.isin(needs.kinds[rows], (REFERENCE, UNSEEN))]
        earlier = [at for at in prose if at < sentence]
        if not is_prose or not earlier:
            continue
        # Summaries mostly have the lead, and else little of what comes before a sentence.
        for company in ([], earlier[:1], earlier[:2], earlier[:1] + earlier[-1:]):
            unmet = rows[~np.isin(needs.supports[rows], company).any(axis=1)]
            summary = own.union(*(gold[at] for at in company))
            if len(unmet):
                yield needs.clues[unmet], labelled.lacks(own, summary), 1 / 4


def main(corpora: str) -> None:
    weights = fit(read_labelled(Path(corpora), "train"))
    bundled.LEARNED_WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
