"""Li's interPageRank: the one feature that looks beyond a document, to those of its theme."""

from collections import defaultdict

import numpy as np

from structsum.core.errors import StructsumError
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText
from structsum.features.graph import link, pagerank
from structsum.kernels import ragged

MAX_THEME_DOCUMENTS = 1000


def _compute(batch: Batch, source: SourceText) -> np.ndarray:
    themes = defaultdict(list)
    for index in np.argsort(batch.digests):  # an order that does not depend on the files'
        document = source.documents[index]
        if document.theme is None:
            raise StructsumError(
                f"{document.source or 'a document'} has no theme, which the features li-themes"
                " need: name the column with --theme-field, or use li-all"
            )
        themes[document.theme].append(index)
    ranks = np.zeros(len(batch.positions), np.float32)
    for theme, indices in themes.items():
        if len(indices) > MAX_THEME_DOCUMENTS:
            raise StructsumError(
                f"the theme {theme!r} has over {MAX_THEME_DOCUMENTS} documents: use narrower themes"
            )
        _, rows = ragged.members(batch.sentences.offsets, np.array(indices))
        ranks[rows] = _inter_pagerank(batch.take(indices))
    return ranks[None]


def _inter_pagerank(theme: Batch) -> np.ndarray:
    stems, count = theme.vocabulary.stems, len(theme.positions)
    shared_terms, _ = ragged.number_distinct(stems, np.array([0, len(stems)]))
    bags = theme.bags._replace(terms=shared_terms[theme.bags.terms])
    next_document = theme.by_sentence(theme.sentences.offsets[1:])
    no_weights = np.zeros(len(bags.terms), np.float32)
    graph = link(bags, len(stems), no_weights, next_document, np.full(count, count))
    return pagerank(graph, np.array([0, count]))


THEMES = Family("themes_v1", ("theme_pagerank",), _compute)
