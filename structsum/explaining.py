"""Why each sentence was chosen: its score, taken apart into named contributions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from structsum.corpus.document import Document
from structsum.encoding.space import BINS, FIRST_BIN
from structsum.features.batch import Batch
from structsum.model_file import Parts
from structsum.scorers import LinearScorer
from structsum.selection.objective import Objective
from structsum.selection.tally import Tally
from structsum.summary import Contribution, ExpectedWord, Reasons
from structsum.text.tokens import words_of

MOST_WORDS = 8


def explanations(
    parts: Parts, documents: Sequence[Document], batch: Batch, goal: Objective, earned: Tally
) -> list[tuple[Reasons, ...]]:
    """For each document, the reasons for its sentences in document order."""
    scorer, picks = parts.scorer, earned.picks
    shares, expected = {parts.method.name: earned.scores(goal)}, None
    if isinstance(scorer, LinearScorer):
        shares = _shares(scorer, batch, goal, earned)
        if scorer.encoder.expected:
            expected = scorer.encoder.expected.probabilities(batch)[0][0]
    explained = []
    for document, (first, stop) in zip(documents, pairwise(picks.offsets), strict=True):
        said: set[int] = set()
        reasons = []
        for pick in range(first, stop):
            sentence = picks.sentences[pick]
            named = [Contribution(name, float(values[pick])) for name, values in shares.items()]
            named = sorted(
                (each for each in named if each.value), key=lambda each: -abs(each.value)
            )
            words = (
                () if expected is None else _new_words(document, batch, sentence, expected, said)
            )
            reasons.append(Reasons(int(batch.positions[sentence]), tuple(named), words))
        explained.append(tuple(sorted(reasons, key=lambda each: each.index)))
    return explained


def _shares(
    scorer: LinearScorer, batch: Batch, goal: Objective, earned: Tally
) -> dict[str, np.ndarray]:
    chosen, table, encoded = earned.picks.sentences, scorer.table, scorer.encoder.encode(batch)
    shares: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(chosen)))
    for column, name in enumerate(scorer.encoder.space.features.values):
        shares[name] += table[FIRST_BIN + BINS * column :][encoded.bins[chosen, column]]
    for number, lists in enumerate(encoded.lists):
        shares["new_concepts" if number else "wording"] += lists.scores(table)[chosen]
    names = ["new_concepts"] * len(encoded.concepts) + ["expected_words", "expected_word_pairs"]
    for name, weight, gains in zip(names, goal.weights, earned.gains, strict=False):
        shares[name] += weight * gains
    if scorer.chain is not None:
        shares["neighbours"] += (goal.scores - encoded.scores(table))[chosen]
    shares["cannot_stand_alone"] -= scorer.penalties(batch)[chosen]
    return shares


def _new_words(
    document: Document, batch: Batch, sentence: int, expected: np.ndarray, said: set[int]
) -> tuple[ExpectedWord, ...]:
    """The sentence's likeliest content words, but for those in `said`, which it adds to."""
    text = document.text[batch.sentences.starts[sentence] : batch.sentences.ends[sentence]]
    words = []
    for token, word in enumerate(words_of(text), batch.token_offsets[sentence]):
        term = batch.unigrams.at[token]
        if batch.is_content[token] and term not in said:
            said.add(term)
            words.append(ExpectedWord(word, float(expected[term])))
    return tuple(sorted(words, key=lambda each: -each.probability)[:MOST_WORDS])
