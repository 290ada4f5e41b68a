"""The graph of sentences that share words, and PageRank and HITS on it.

All pairs would be quadratic. So a sentence meets only those within a given range, and through
each word only the next `POSTINGS` sentences that hold it.
"""

from typing import NamedTuple

import numpy as np

from structsum.features.ngrams import Bags
from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.kernels.integers import log_of, logs_up_to

POSTINGS = 32
DAMPING = 0.85
TOLERANCE = 0.001
_MOST_ITERATIONS = 100


class Graph(NamedTuple):
    """Sentence i has the edges from `offsets[i]` to `offsets[i + 1]`, each to a later sentence."""

    offsets: np.ndarray  # (sentences + 1,)
    targets: np.ndarray  # (edges,) like the two below, with spare places at the end
    cosines: np.ndarray  # (edges,)
    overlaps: np.ndarray  # (edges,) Li's sim: shared words over the sum of the log lengths


class _Postings(NamedTuple):
    offsets: np.ndarray  # by sentence
    sentences: np.ndarray  # by entry of the bags
    weights: np.ndarray
    following: np.ndarray  # the next entry with the same term, or -1


def link(bags: Bags, terms: int, weights: np.ndarray, first: np.ndarray, stop: np.ndarray) -> Graph:
    """Join sentence i to those in `range(first[i], stop[i])`.

    Args:
        bags: The sentences.
        terms: More than any term's number.
        weights: (entries of the bags,) their unit vectors.
        first: (sentences,) as is `stop`.
    """
    size, entries = len(first), len(bags.terms)
    postings = _Postings(
        bags.offsets, np.empty(entries, np.int32), weights, np.empty(entries, np.int32)
    )
    most_edges = _chain(bags.terms, first, stop, ragged.filled(terms, -1, np.int32), postings)
    offsets, targets = np.zeros(size + 1, np.int64), np.empty(most_edges, np.int32)
    graph = Graph(
        offsets, targets, np.empty(most_edges, np.float32), np.empty(most_edges, np.float32)
    )
    _link(postings, first, stop, logs_up_to(entries), ragged.filled(size, -1, np.int64), graph)
    return graph


def pagerank(graph: Graph, groups: np.ndarray) -> np.ndarray:
    """Li's Eq. 10 in each group of sentences, normalized by degree so that it converges."""
    ranks = ragged.filled(groups[-1], 1, np.float32)
    _pagerank(graph, groups, np.zeros((3, len(ranks)), np.float32), ranks)
    return ranks


def authorities(graph: Graph, groups: np.ndarray) -> np.ndarray:
    """HITS where each sentence points to the earlier ones. The best of a group scores 1."""
    scores = np.ones(groups[-1], np.float32)
    hubs, inflow = np.zeros((2, len(scores)), np.float32)
    _hits(graph, groups, hubs, inflow, scores)
    return scores


@kernel
def _chain(
    terms: np.ndarray, first: np.ndarray, stop: np.ndarray, latest: np.ndarray, out: _Postings
) -> int:
    """Fill in the postings, and return how many edges there can be."""
    most_edges = 0
    for sentence in range(len(first) - 1, -1, -1):
        start, end = out.offsets[sentence], out.offsets[sentence + 1]
        for entry in range(end - 1, start - 1, -1):
            out.sentences[entry], out.following[entry] = sentence, latest[terms[entry]]
            latest[terms[entry]] = entry
        most_edges += min(stop[sentence] - first[sentence], (end - start) * POSTINGS)
    return most_edges


@kernel
def _link(
    postings: _Postings,
    first: np.ndarray,
    stop: np.ndarray,
    logs: np.ndarray,
    edge_to: np.ndarray,
    out: Graph,
) -> None:
    size = 0
    for source in range(len(first)):
        for entry in range(postings.offsets[source], postings.offsets[source + 1]):
            other, met = postings.following[entry], 0
            while other >= 0 and met < POSTINGS and postings.sentences[other] < stop[source]:
                target = postings.sentences[other]
                if target >= first[source]:
                    if edge_to[target] < out.offsets[source]:
                        edge_to[target], out.targets[size] = size, target
                        out.cosines[size], out.overlaps[size] = 0, 0
                        size += 1
                    out.cosines[edge_to[target]] += (
                        postings.weights[entry] * postings.weights[other]
                    )
                    out.overlaps[edge_to[target]] += 1
                other, met = postings.following[other], met + 1
        own_size = postings.offsets[source + 1] - postings.offsets[source]
        for edge in range(out.offsets[source], size):
            target = out.targets[edge]
            other_size = postings.offsets[target + 1] - postings.offsets[target]
            out.overlaps[edge] /= max(1, log_of(logs, own_size) + log_of(logs, other_size))
        out.offsets[source + 1] = size


@kernel
def _pagerank(graph: Graph, groups: np.ndarray, zeros: np.ndarray, ranks: np.ndarray) -> None:
    degrees, shares, inflow = zeros[0], zeros[1], zeros[2]
    for group in range(len(groups) - 1):
        start, stop = groups[group], groups[group + 1]
        _push_back(graph, start, stop, ranks, degrees)
        _push_on(graph, start, stop, ranks, degrees)
        for _ in range(_MOST_ITERATIONS):
            for node in range(start, stop):
                shares[node], inflow[node] = ranks[node] / max(degrees[node], 1e-9), 0
            _push_back(graph, start, stop, shares, inflow)
            _push_on(graph, start, stop, shares, inflow)
            change = 0.0
            for node in range(start, stop):
                rank = 1 - DAMPING + DAMPING * inflow[node]
                change, ranks[node] = max(change, abs(rank - ranks[node])), rank
            if change < TOLERANCE:
                break


@kernel
def _hits(
    graph: Graph, groups: np.ndarray, hubs: np.ndarray, inflow: np.ndarray, scores: np.ndarray
) -> None:
    for group in range(len(groups) - 1):
        start, stop = groups[group], groups[group + 1]
        for _ in range(_MOST_ITERATIONS):
            for node in range(start, stop):
                hubs[node], inflow[node] = 0, 0
            _push_on(graph, start, stop, scores, hubs)
            _push_back(graph, start, stop, hubs, inflow)
            highest, change = 1e-30, 0.0
            for node in range(start, stop):
                highest = max(highest, inflow[node])
            for node in range(start, stop):
                score = inflow[node] / highest
                change, scores[node] = max(change, abs(score - scores[node])), score
            if change < TOLERANCE:
                break


@inner
def _push_back(graph: Graph, start: int, stop: int, values: np.ndarray, out: np.ndarray) -> None:
    """Add each sentence's value to its earlier neighbours, weighted by their overlap."""
    for node in range(start, stop):
        total = np.float32(0)
        for edge in range(np.uint64(graph.offsets[node]), np.uint64(graph.offsets[node + 1])):
            total += graph.overlaps[edge] * values[np.uint64(graph.targets[edge])]
        out[node] += total


@inner
def _push_on(graph: Graph, start: int, stop: int, values: np.ndarray, out: np.ndarray) -> None:
    """Add each sentence's value to its later neighbours, weighted by their overlap."""
    for node in range(start, stop):
        value = values[node]
        for edge in range(np.uint64(graph.offsets[node]), np.uint64(graph.offsets[node + 1])):
            out[np.uint64(graph.targets[edge])] += graph.overlaps[edge] * value
