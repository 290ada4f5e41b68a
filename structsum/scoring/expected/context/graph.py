"""A few documents as a graph: tokens, words, word pairs and sentences, and what links them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.scoring.expected.context.products import Links

DISTANCES = (1, 2, 4)  # to the neighbours that each round of layers reads
_TOKENS = 4096  # in a graph, about: so that its layers stay in the cache


class Graph(NamedTuple):
    """Whole documents. A word or a pair is a distinct unigram or bigram of one document."""

    spans: dict[str, slice]  # by level: where its items are among the batch's
    links: dict[str, Links]  # by the names that `layers.py` uses
    offsets: dict[str, np.ndarray]  # by level, (documents + 1,): into its own items

    def size(self, level: str) -> int:
        return self.spans[level].stop - self.spans[level].start


def graphs_of(batch: Batch, embedding_rows: np.ndarray) -> Iterator[Graph]:
    """Cut a batch into graphs. `embedding_rows` has the shape (unigrams,)."""
    offsets = {
        "token": batch.words.offsets,
        "word": batch.unigrams.offsets,
        "pair": batch.bigrams.offsets,
        "sentence": batch.sentences.offsets,
        "document": np.arange(len(batch) + 1),
    }
    cuts = np.flatnonzero(np.diff(batch.words.offsets[:-1] // _TOKENS)) + 1
    for start, stop in pairwise([0, *cuts, len(batch)]):
        spans = {level: slice(int(at[start]), int(at[stop])) for level, at in offsets.items()}
        own = {level: at[start : stop + 1] - at[start] for level, at in offsets.items()}
        yield Graph(spans, _links(batch, spans, embedding_rows), own)


def _links(batch: Batch, spans: dict[str, slice], embedding_rows: np.ndarray) -> dict[str, Links]:
    links = {"embedding": _copies(embedding_rows[spans["word"]])}
    memberships = (
        ("token", "word", batch.unigrams.at, batch.unigrams.count),
        ("token", "pair", batch.bigrams.at, batch.bigrams.count),
        ("token", "sentence", batch.token_sentences, batch.sentences.lengths),
        ("sentence", "document", batch.sentence_documents, np.diff(batch.sentences.offsets)),
    )
    for member, group, groups, sizes in memberships:
        own = groups[spans[member]]
        links[f"its {group}"] = down = _copies(np.maximum(own - spans[group].start, -1))
        weights = 1 / np.append(sizes[spans[group]], 1).take(down.sources).astype(np.float32)
        links[f"{group} mean"] = down.transposed()._replace(weights=weights)
    starting = links["its pair"].sources
    links["ending pair"] = _copies(np.append(-1, starting)[:-1])
    for level, group in (("token", "sentence"), ("sentence", "document")):
        groups, items, ones = links[f"its {group}"]
        for distance in DISTANCES:
            is_together = groups[:-distance] == groups[distance:]
            earlier = np.where(is_together, items[:-distance], np.int32(-1))
            links[f"{level} -{distance}"] = back = Links(earlier, items[distance:], ones[distance:])
            links[f"{level} +{distance}"] = back.transposed()
    return links


def _copies(sources: np.ndarray) -> Links:
    """Links that give item i a copy of `sources[i]`."""
    targets = np.arange(len(sources), dtype=np.int32)
    return Links(sources.astype(np.int32), targets, np.ones(len(sources), np.float32))
