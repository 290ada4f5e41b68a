"""How alike a sentence is to the others, by tf × idf over the document's own sentences."""

import math
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.family import Family, Records, SourceText, Values, columns_of, record_of
from structsum.features.graph import Graph, link, pagerank
from structsum.features.ngrams import Bags, Ngrams
from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.text.tokens import STOP_WORD

WINDOW = 100  # sentences
NEIGHBOURS = 3
_FROM_EDGES = (
    *("earlier_similarity", "highest_earlier_similarity"),
    *(f"similarity_{distance}_before" for distance in range(1, NEIGHBOURS + 1)),
    *("later_similarity", "highest_later_similarity"),
    *(f"similarity_{distance}_after" for distance in range(1, NEIGHBOURS + 1)),
)
_FEATURES = (
    *_FROM_EDGES,
    *("pagerank", "centroid_similarity", "title_similarity", "opening_similarity"),
    *("pagerank_rank", "centroid_similarity_rank", "later_similarity_rank"),
)
_RECORD = record_of(_FEATURES)
_EARLIER, _LATER = map(_FEATURES.index, ("earlier_similarity", "later_similarity"))
_CENTROID, _TITLE, _OPENING = range(3)


class Vectors(NamedTuple):
    """Unit vectors of tf × idf."""

    sentences: np.ndarray  # (entries of the bags,)
    documents: np.ndarray  # (3, unigrams) each one's _CENTROID, _TITLE and _OPENING sentence


def unit_vectors(batch: Batch) -> Vectors:
    bags, terms, offsets = batch.bags, batch.unigrams, batch.sentences.offsets
    sentences = ragged.spread(ragged.sizes_of(offsets), terms.offsets)
    # Stored models' bins depend on the last bit of numpy's own logarithm.
    idf = np.log1p(np.divide(sentences, terms.frequency, dtype=np.float32))
    vectors = Vectors(np.empty(len(bags.terms), np.float32), np.empty((3, len(idf)), np.float32))
    _weigh(offsets, bags, terms, batch.words.marks, batch.vocabulary.in_title, idf, vectors)
    return vectors


def sentence_graph(batch: Batch, vectors: Vectors) -> Graph:
    offsets = batch.sentences.offsets
    following = np.arange(1, len(batch.sentences.lengths) + 1)
    stop = np.minimum(following + WINDOW, ragged.spread(offsets[1:], offsets))
    return link(batch.bags, len(batch.vocabulary.stems), vectors.sentences, following, stop)


def _compute(batch: Batch, source: SourceText) -> Values:
    offsets, size = batch.sentences.offsets, len(batch.sentences.lengths)
    vectors = unit_vectors(batch)
    graph = sentence_graph(batch, vectors)
    records = np.zeros(size, _RECORD)
    _sum_edges(graph, records.view(np.float32).reshape(size, len(_FEATURES)))
    ranks = pagerank(graph, offsets)
    _describe(offsets, batch.bags, vectors, ranks, np.empty(size, np.int32), records)
    return columns_of(records)


@kernel
def _weigh(
    offsets: np.ndarray,
    bags: Bags,
    terms: Ngrams,
    marks: np.ndarray,
    in_title: np.ndarray,
    idf: np.ndarray,
    out: Vectors,
) -> None:
    for entry in range(len(bags.terms)):
        out.sentences[entry] = np.float32(bags.counts[entry]) * idf[bags.terms[entry]]
    _normalize(out.sentences, bags.offsets)
    for document in range(len(offsets) - 1):
        for term in range(terms.offsets[document], terms.offsets[document + 1]):
            weight = idf[term] * np.float32(marks[terms.first_token[term]] & STOP_WORD == 0)
            out.documents[_CENTROID, term] = weight * np.float32(terms.count[term])
            out.documents[_TITLE, term] = weight * in_title[term]
            out.documents[_OPENING, term] = weight * (
                terms.first_sentence[term] == offsets[document]
            )
    for row in range(len(out.documents)):
        _normalize(out.documents[row], terms.offsets)


@inner
def _normalize(weights: np.ndarray, offsets: np.ndarray) -> None:
    for vector in range(len(offsets) - 1):
        start, stop, squares = np.uint64(offsets[vector]), np.uint64(offsets[vector + 1]), 0.0
        for entry in range(start, stop):
            squares += weights[entry] * weights[entry]
        length = max(math.sqrt(np.float32(squares)), 1e-9)
        for entry in range(start, stop):
            weights[entry] /= np.float32(length)


@kernel
def _sum_edges(graph: Graph, out: np.ndarray) -> None:
    """Fill the columns that `_FROM_EDGES` names: the sum, the highest, then each neighbour."""
    for source in range(len(graph.offsets) - 1):
        for edge in range(graph.offsets[source], graph.offsets[source + 1]):
            target, cosine = graph.targets[edge], graph.cosines[edge]
            for sentence, side in ((np.int64(target), _EARLIER), (source, _LATER)):
                out[sentence, side] += cosine
                out[sentence, side + 1] = max(out[sentence, side + 1], cosine)
                if target - source <= NEIGHBOURS:
                    out[sentence, side + 1 + target - source] = cosine


@kernel
def _describe(
    offsets: np.ndarray,
    bags: Bags,
    vectors: Vectors,
    pageranks: np.ndarray,
    order: np.ndarray,
    out: Records,
) -> None:
    for sentence in range(len(out)):
        centroid = title = opening = 0.0
        for entry in range(bags.offsets[sentence], bags.offsets[sentence + 1]):
            weight, term = vectors.sentences[entry], np.uint64(bags.terms[entry])
            centroid += weight * vectors.documents[_CENTROID, term]
            title += weight * vectors.documents[_TITLE, term]
            opening += weight * vectors.documents[_OPENING, term]
        own = out[sentence]
        own.centroid_similarity, own.title_similarity = centroid, title
        own.opening_similarity, own.pagerank = opening, pageranks[sentence]
    for document in range(len(offsets) - 1):
        group = out[offsets[document] : offsets[document + 1]]
        ragged.rank(group.pagerank, order, group.pagerank_rank)
        ragged.rank(group.centroid_similarity, order, group.centroid_similarity_rank)
        ragged.rank(group.later_similarity, order, group.later_similarity_rank)


SIMILARITY = Family("similarity_v1", _FEATURES, _compute)
