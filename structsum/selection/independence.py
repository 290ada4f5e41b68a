"""Which sentences may stand together: Li's independence graph (5.1), and the ban on repeats.

No graph is built. A sentence is compared with the summary when it is about to join it.
"""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.kernels.compiled import inner
from structsum.selection.figures import NO_TEMPLATES, Templates

OFF, PATH, CLIQUE, NEAR_COPIES, SAME_FACT = range(5)  # not even a last resort breaks SAME_FACT
GRAPHS = {"off": OFF, "path": PATH, "clique": CLIQUE, "near-copies": NEAR_COPIES}
_COMPARED = 100  # the latest picks; all of them would be quadratic in a long summary


class Independence(NamedTuple):
    """A rule, and what it needs to compare two sentences."""

    rule: int
    threshold: float
    offsets: np.ndarray  # (sentences + 1,) into `terms`
    terms: np.ndarray  # each sentence's distinct terms
    held_by: np.ndarray  # (terms,) a buffer for comparing: a sentence that holds the term, or -1
    templates: Templates = NO_TEMPLATES  # two fillings of one template are never too alike


UNRESTRICTED = Independence(OFF, 0.0, np.zeros(0, np.int64), *np.zeros((2, 0), np.int32))


def independence(rule: int, threshold: float, batch: Batch) -> Independence:
    """The rule over a batch's sentences. Stop words count for near-copies only."""
    offsets, terms, _ = batch.whole_bags if rule == NEAR_COPIES else batch.bags
    held_by = ragged.filled(len(batch.vocabulary.stems), -1, np.int32)
    return Independence(rule, float(threshold), offsets, terms, held_by)


@inner
def admits(graph: Independence, sentence: int, picks: np.ndarray, start: int, stop: int) -> bool:
    """Whether `sentence` may join `picks[start:stop]`, among which -1 is a vacant place."""
    if graph.rule == OFF:
        return True
    before, after = -1, -1
    for place in range(max(start, stop - _COMPARED), stop):
        other = picks[place]
        if other < 0:
            continue
        if graph.rule != PATH:
            if _too_alike(graph, sentence, other):
                return False
        elif other < sentence:
            before = max(before, other)
        elif after < 0 or other < after:
            after = other
    if before >= 0 and _too_alike(graph, sentence, before):
        return False
    return after < 0 or not _too_alike(graph, sentence, after)


@inner
def _too_alike(graph: Independence, one: int, other: int) -> bool:
    templates, fillings = graph.templates
    if len(templates) and templates[one] == templates[other] and fillings[one] != fillings[other]:
        return False
    size = graph.offsets[one + 1] - graph.offsets[one]
    other_size = graph.offsets[other + 1] - graph.offsets[other]
    for entry in range(graph.offsets[one], graph.offsets[one + 1]):
        graph.held_by[graph.terms[entry]] = one
    shared = 0
    for entry in range(graph.offsets[other], graph.offsets[other + 1]):
        shared += graph.held_by[graph.terms[entry]] == one
    if shared == 0:
        return False
    if graph.rule == NEAR_COPIES:
        return shared >= graph.threshold * (size + other_size - shared)
    if graph.rule == SAME_FACT:
        return shared >= graph.threshold * min(size, other_size)
    return shared >= graph.threshold * max(1.0, np.log(size) + np.log(other_size))
