"""How alike a sentence is to the others, by tf × idf over the document's own sentences."""

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import kernel
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText, Values
from structsum.features.graph import Graph, link, pagerank

WINDOW = 100  # sentences
NEIGHBOURS = 3
_FROM_EDGES = (
    *("earlier_similarity", "highest_earlier_similarity"),
    *(f"similarity_{distance}_before" for distance in range(1, NEIGHBOURS + 1)),
    *("later_similarity", "highest_later_similarity"),
    *(f"similarity_{distance}_after" for distance in range(1, NEIGHBOURS + 1)),
)


def unit_vectors(batch: Batch) -> np.ndarray:
    """The weight of each entry of the batch's bags."""
    bags = batch.bags
    return _normalized(bags.counts.astype(np.float32) * _idf(batch).take(bags.terms), bags.offsets)


def sentence_graph(batch: Batch, weights: np.ndarray) -> Graph:
    following = np.arange(1, len(batch.positions) + 1)
    stop = np.minimum(following + WINDOW, batch.by_sentence(batch.sentences.offsets[1:]))
    return link(batch.bags, weights, following, stop)


def _compute(batch: Batch, source: SourceText) -> Values:
    bags, terms, offsets = batch.bags, batch.unigrams, batch.sentences.offsets
    weights = unit_vectors(batch)
    idf = _idf(batch) * batch.is_content[terms.first_token]

    def cosine_to(by_term: np.ndarray) -> np.ndarray:
        other = _normalized(by_term.astype(np.float32) * idf, terms.offsets)
        return ragged.sums(weights * other.take(bags.terms), bags.offsets)

    graph = sentence_graph(batch, weights)
    from_edges = np.zeros((2, len(_FROM_EDGES) // 2, offsets[-1]), np.float32)
    _sum_edges(graph, from_edges[0], from_edges[1])
    values = dict(zip(_FROM_EDGES, from_edges.reshape(len(_FROM_EDGES), -1), strict=True))
    values["pagerank"] = pagerank(graph, offsets)
    values["centroid_similarity"] = cosine_to(terms.count)
    values["title_similarity"] = cosine_to(batch.vocabulary.in_title)
    values["opening_similarity"] = cosine_to(batch.positions[terms.first_sentence] == 0)
    for name in ("pagerank", "centroid_similarity", "later_similarity"):
        values[f"{name}_rank"] = ragged.ranks(values[name], offsets)
    return values


def _idf(batch: Batch) -> np.ndarray:
    terms = batch.unigrams
    sentences = ragged.spread(np.diff(batch.sentences.offsets), terms.offsets)
    return np.log1p(np.divide(sentences, terms.frequency, dtype=np.float32))


def _normalized(weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    norms = np.sqrt(ragged.sums(weights * weights, offsets))
    return weights / ragged.spread(np.maximum(norms, 1e-9), offsets)


@kernel
def _sum_edges(graph: Graph, earlier: np.ndarray, later: np.ndarray) -> None:
    """Fill the rows that `_FROM_EDGES` names: the sum, the highest, then each neighbour."""
    for source in range(len(graph.offsets) - 1):
        for edge in range(graph.offsets[source], graph.offsets[source + 1]):
            target, cosine = graph.targets[edge], graph.cosines[edge]
            earlier[0, target] += cosine
            later[0, source] += cosine
            earlier[1, target] = max(earlier[1, target], cosine)
            later[1, source] = max(later[1, source], cosine)
            if target - source <= NEIGHBOURS:
                earlier[1 + target - source, target] = cosine
                later[1 + target - source, source] = cosine


SIMILARITY = Family(
    "similarity_v1",
    (
        *_FROM_EDGES,
        *("pagerank", "centroid_similarity", "title_similarity", "opening_similarity"),
        *("pagerank_rank", "centroid_similarity_rank", "later_similarity_rank"),
    ),
    _compute,
)
