"""What a model may remember: only n-grams that are common in its training documents.

A model's file holds hashes, but whoever has a list of words can hash those too. The rare pairs of
words that it knew would chain into the sentences that they came from.
"""

from dataclasses import replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from structsum.learning.shard import Corpus, Shard, Subset
from structsum.scoring.encoder import Encoder, word_features
from structsum.scoring.expected.context.network import ContextNetwork
from structsum.scoring.expected.holders import FEWEST_HOLDERS
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import WORD_BUCKETS, Space


class Common(NamedTuple):
    """The n-grams that FEWEST_HOLDERS documents hold, each in a sentence that the others lack."""

    holders: np.ndarray  # (BUCKETS,) how many documents hold each, copies too
    buckets: np.ndarray  # (common,) in ascending order
    stems: np.ndarray  # (common words,) in ascending order

    @classmethod
    def of(cls, corpus: Corpus, subset: Subset) -> "Common":
        holders = reduce(add, corpus.ask(Shard.holders, subset))
        buckets = holders.common()
        stems = reduce(np.union1d, corpus.ask(Shard.stems_in, subset, buckets))
        return cls(holders.documents, buckets, stems)

    def rare_features(self, space: Space) -> np.ndarray:
        """(features,) which stand for no common word, and so may not learn from the documents."""
        is_rare = np.zeros(space.size, np.bool_)
        if space.features.words:
            is_rare[space.first_word : space.first_word + WORD_BUCKETS] = True
            is_rare[space.first_word + word_features(self.stems)] = False
        return is_rare


def vetted(init: LinearScorer, common: Common) -> LinearScorer:
    """A model to fine-tune, without what may be rare in the documents that it learned from.

    A file of an earlier release does not tell copies from distinct documents, nor which words its
    weights stand for. So it keeps only what the new ones hold often.
    """
    encoder = init.encoder
    if encoder.fewest_holders >= FEWEST_HOLDERS:
        return init
    scores = np.where(common.rare_features(encoder.space), 0, init.scores_by_feature)
    return replace(init, encoder=confined(encoder, common, None), scores_by_feature=scores)


def confined(encoder: Encoder, common: Common, init: Encoder | None) -> Encoder:
    """An encoder that says of every n-gram that is not common just what a vetted `init` does.

    The difference between a model and its `init` would otherwise show the rare ones.
    """
    expected, earlier = encoder.expected, init.expected if init else None
    if expected:
        rare = np.setdiff1d(expected.counts.buckets, common.buckets)
        kept = expected.counts.only(common.buckets)
        expected = replace(
            expected, counts=kept.plus(earlier.counts.only(rare)) if earlier else kept
        )
    if expected and expected.context:
        context = _confined_context(expected.context, common, earlier.context if earlier else None)
        expected = replace(expected, context=context)
    return replace(encoder, expected=expected, fewest_holders=FEWEST_HOLDERS)


def _confined_context(
    network: ContextNetwork, common: Common, init: ContextNetwork | None
) -> ContextNetwork:
    embeddings = network.weights["embeddings"].copy()  # row 0 is that of any other word
    is_kept = np.isin(network.stems, common.stems)
    if init:
        is_inherited = ~is_kept & np.isin(network.stems, init.stems)
        rows = np.searchsorted(init.stems, network.stems[is_inherited]) + 1
        embeddings[1:][is_inherited] = init.weights["embeddings"][rows]
        is_kept |= is_inherited
    weights = network.weights | {"embeddings": embeddings[np.append(True, is_kept)]}
    return replace(network, stems=network.stems[is_kept], weights=weights)
