"""How alike a sentence is to the others, by tf × idf over the document's own sentences."""

import math
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.family import Family, Records, SourceText, record_of, table_of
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
    # A term's idf depends only on how many sentences hold it, and those are fewer than the terms.
    idf = np.empty(len(batch.shapes), np.float32)
    _fill_inverse_frequencies(offsets, idf)
    np.log1p(idf, out=idf)  # stored models' bins depend on the last bit of numpy's own logarithm
    by_term = np.empty((3, len(terms.count)), np.float32)
    vectors = Vectors(np.empty(len(bags.terms), np.float32), by_term)
    _weigh(offsets, bags, terms, batch.words.marks, batch.vocabulary.in_title, idf, vectors)
    return vectors


def sentence_graph(batch: Batch, vectors: Vectors) -> Graph:
    first, stop = np.empty(len(batch.shapes), np.int64), np.empty(len(batch.shapes), np.int64)
    _fill_windows(batch.sentences.offsets, first, stop)
    return link(batch.bags, len(batch.vocabulary.stems), vectors.sentences, first, stop)


def _compute(batch: Batch, source: SourceText) -> np.ndarray:
    offsets, size = batch.sentences.offsets, len(batch.sentences.lengths)
    vectors = unit_vectors(batch)
    graph = sentence_graph(batch, vectors)
    records = np.zeros(size, _RECORD)
    _sum_edges(graph, table_of(records).T)
    ranks = pagerank(graph, offsets)
    _describe(offsets, batch.bags, vectors, ranks, np.empty(size, np.int32), records)
    return table_of(records)


@kernel
def _fill_inverse_frequencies(offsets: np.ndarray, out: np.ndarray) -> None:
    """At a document's k-th sentence, how many sentences it has over k."""
    for document in range(len(offsets) - 1):
        own = out[offsets[document] : offsets[document + 1]]
        for place in range(len(own)):
            own[place] = np.float32(len(own)) / np.float32(place + 1)


@kernel
def _fill_windows(offsets: np.ndarray, first: np.ndarray, stop: np.ndarray) -> None:
    for document in range(len(offsets) - 1):
        end = offsets[document + 1]
        for sentence in range(offsets[document], end):
            first[sentence], stop[sentence] = sentence + 1, min(sentence + 1 + WINDOW, end)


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
    for document in range(len(offsets) - 1):
        first, stop = offsets[document], offsets[document + 1]
        for entry in range(bags.offsets[first], bags.offsets[stop]):
            weight = idf[first + terms.frequency[bags.terms[entry]] - 1]
            out.sentences[entry] = np.float32(bags.counts[entry]) * weight
        for term in range(terms.offsets[document], terms.offsets[document + 1]):
            is_content = marks[terms.first_token[term]] & STOP_WORD == 0
            weight = idf[first + terms.frequency[term] - 1] * np.float32(is_content)
            out.documents[_CENTROID, term] = weight * np.float32(terms.count[term])
            out.documents[_TITLE, term] = weight * in_title[term]
            out.documents[_OPENING, term] = weight * (terms.first_sentence[term] == first)
    _normalize(out.sentences, bags.offsets)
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
