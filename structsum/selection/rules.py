"""How a method chooses, apart from its scores: what it avoids, and how hard it searches."""

from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.features.batch import Batch
from structsum.features.layout import UNFINISHED
from structsum.selection.budget import Allowance
from structsum.selection.independence import NEAR_COPIES, OFF, UNRESTRICTED, independence
from structsum.selection.objective import LAST_RESORT, NEVER, WELCOME, Candidates
from structsum.selection.search import Effort


class Rules(NamedTuple):
    effort: Effort = Effort()
    graph: int = OFF
    threshold: float = 0.0
    for_readers: bool = False  # no repeats, and no scraps while there are sentences

    def candidates(self, batch: Batch, allowance: Allowance) -> Candidates:
        sentences = batch.sentences
        standing = np.full(len(sentences.lengths), WELCOME, np.uint8)
        if self.for_readers:
            standing[_is_scrap(batch)] = LAST_RESORT
            copies, firsts = ragged.number_distinct(sentences.fingerprints, sentences.offsets)
            standing[firsts[copies] != np.arange(len(copies))] = NEVER
        standing[sentences.words == 0] = NEVER
        graph = UNRESTRICTED
        if self.graph != OFF:
            counted = batch.is_content | (self.graph == NEAR_COPIES)
            terms = np.where(counted, batch.words.terms, -1)
            graph = independence(self.graph, self.threshold, terms, batch.token_offsets)
        return Candidates(sentences.offsets, sentences.lengths, standing, allowance, graph)


def _is_scrap(batch: Batch) -> np.ndarray:
    lengths = batch.sentences.lengths
    return (lengths < 4) | ((batch.values["ending"] == UNFINISHED) & (lengths < 8))
