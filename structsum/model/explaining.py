"""Why each sentence was chosen: its score, taken apart into named contributions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from structsum.content.document import Document
from structsum.content.summary import Contribution, ExpectedWord, Reasons
from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.model.content import ModelContent
from structsum.scoring.expected.reference import ExpectedReference
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import BINS, FIRST_BIN
from structsum.selection.gains import Gains
from structsum.selection.objective import Objective, TermName
from structsum.text.tokens import words_of

MOST_WORDS = 8


def explanations(
    content: ModelContent,
    documents: Sequence[Document],
    batch: Batch,
    objective: Objective,
    by_query: np.ndarray,
    gains: Gains,
) -> list[tuple[Reasons, ...]]:
    """For each document, the reasons for its sentences in document order."""
    reasons = reasons_for(content, documents, batch, objective, by_query, gains)
    return [
        tuple(sorted(reasons[first:stop], key=lambda each: each.index))
        for first, stop in pairwise(gains.picks.offsets)
    ]


def reasons_for(
    content: ModelContent,
    documents: Sequence[Document],
    scored: Batch | Pool,
    objective: Objective,
    by_query: np.ndarray,
    gains: Gains,
) -> list[Reasons]:
    """The reasons for each pick of summaries or of digests, in order of choice.

    `by_query`, of the shape (sentences,), is the query's part of the objective's scores.
    """
    objective = objective._replace(scores=objective.scores - by_query)
    batch = scored.documents if isinstance(scored, Pool) else scored
    scorer, picks = content.scorer, gains.picks
    contributions, expected = {content.method.name: gains.scores(objective)}, None
    if isinstance(scorer, LinearScorer):
        contributions = _contributions(scorer, batch, objective, gains)
        if scorer.encoder.expected:
            expected = _ExpectedWords(scorer.encoder.expected, scored)
    contributions["query"] = by_query[picks.sentences]
    reasons = []
    for pick, sentence in enumerate(picks.sentences):
        named = [Contribution(name, float(values[pick])) for name, values in contributions.items()]
        named = sorted((each for each in named if each.value), key=lambda each: -abs(each.value))
        document = documents[batch.sentence_documents[sentence]]
        words = expected.new_in(document, sentence) if expected else ()
        reasons.append(Reasons(int(batch.positions[sentence]), tuple(named), words))
    return reasons


def _contributions(
    scorer: LinearScorer, batch: Batch, objective: Objective, gains: Gains
) -> dict[str, np.ndarray]:
    """By name, each contribution to the score of each pick: arrays of the shape (picks,)."""
    chosen, encoded = gains.picks.sentences, scorer.encoder.encode(batch)
    scores_by_feature = scorer.scores_by_feature
    contributions: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(chosen)))
    for column, name in enumerate(scorer.encoder.space.features.values):
        contributions[name] += scores_by_feature[FIRST_BIN + BINS * column :][
            encoded.bins[chosen, column]
        ]
    for number, lists in enumerate(encoded.lists):
        contributions["new_concepts" if number else "wording"] += lists.scores(scores_by_feature)[
            chosen
        ]
    for name, weight, of_term in zip(
        objective.names, objective.weights, gains.by_term, strict=True
    ):
        contributions[TermName(name).name] += weight * of_term
    if scorer.chain is not None or scorer.taste:
        contributions["neighbours"] += (objective.scores - encoded.scores(scores_by_feature))[
            chosen
        ]
    contributions["cannot_stand_alone"] -= scorer.penalty_scores(batch)[chosen]
    return contributions


class _ExpectedWords:
    """Names the words that picks bring, when it is asked for them in order of choice."""

    def __init__(self, expected: ExpectedReference, scored: Batch | Pool) -> None:
        if isinstance(scored, Pool):
            self.batch, (words, _) = scored.joined, expected.pooled_probabilities(scored)
        else:
            self.batch, (words, _) = scored, expected.probabilities(scored)
        self.probabilities = words[0]  # (unigrams,)
        self.said: set[int] = set()

    def new_in(self, document: Document, sentence: int) -> tuple[ExpectedWord, ...]:
        """The sentence's likeliest content words, but for those that its summary has said."""
        batch = self.batch
        text = document.text[batch.sentences.starts[sentence] : batch.sentences.ends[sentence]]
        words = []
        for token, word in enumerate(words_of(text), batch.token_offsets[sentence]):
            term = batch.unigrams.at[token]
            if batch.is_content[token] and term not in self.said:
                self.said.add(term)
                words.append(ExpectedWord(word, float(self.probabilities[term])))
        return tuple(sorted(words, key=lambda each: -each.probability)[:MOST_WORDS])
