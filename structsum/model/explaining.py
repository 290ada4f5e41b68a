"""Why each sentence was chosen: its score, taken apart into named contributions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from structsum.core.document import Document
from structsum.core.summary import Contribution, ExpectedWord, Reasons
from structsum.features.batch import Batch
from structsum.model.parts import Parts
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import BINS, FIRST_BIN
from structsum.selection.gains import Gains
from structsum.selection.objective import Objective
from structsum.text.tokens import words_of

MOST_WORDS = 8


def explanations(
    parts: Parts, documents: Sequence[Document], batch: Batch, objective: Objective, gains: Gains
) -> list[tuple[Reasons, ...]]:
    """For each document, the reasons for its sentences in document order."""
    scorer, picks = parts.scorer, gains.picks
    shares, expected = {parts.method.name: gains.scores(objective)}, None
    if isinstance(scorer, LinearScorer):
        shares = _shares(scorer, batch, objective, gains)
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
    scorer: LinearScorer, batch: Batch, objective: Objective, gains: Gains
) -> dict[str, np.ndarray]:
    """By name, each contribution to the score of each pick: arrays of the shape (picks,)."""
    chosen, encoded = gains.picks.sentences, scorer.encoder.encode(batch)
    scores_by_feature = scorer.scores_by_feature
    shares: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(chosen)))
    for column, name in enumerate(scorer.encoder.space.features.values):
        shares[name] += scores_by_feature[FIRST_BIN + BINS * column :][encoded.bins[chosen, column]]
    for number, lists in enumerate(encoded.lists):
        shares["new_concepts" if number else "wording"] += lists.scores(scores_by_feature)[chosen]
    names = ["new_concepts"] * len(encoded.concepts) + ["expected_words", "expected_word_pairs"]
    for name, weight, of_term in zip(names, objective.weights, gains.by_term, strict=False):
        shares[name] += weight * of_term
    if scorer.chain is not None:
        shares["neighbours"] += (objective.scores - encoded.scores(scores_by_feature))[chosen]
    shares["cannot_stand_alone"] -= scorer.penalty_scores(batch)[chosen]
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
