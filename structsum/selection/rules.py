"""How a model chooses, apart from its scores: what it avoids, and how hard it searches."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.layout import UNFINISHED
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.budget import Allowance, Budget
from structsum.selection.independence import GRAPHS, UNRESTRICTED, Independence, independence
from structsum.selection.objective import NEVER, Candidates
from structsum.selection.search import Effort
from structsum.selection.standing_alone import Cues, StandAlone

Tokens = Annotated[int, msgspec.Meta(ge=0, le=1000)]


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's file holds its rules. The defaults are those of plain greedy search.

    Attributes:
        sweeps: How many times the search tries to swap each pick for a better one.
        per_cost: Whether a gain counts against what the sentence costs.
        full_share: The share of a limit on length at which a summary is full. What would fit in
            the rest is mostly scraps.
        graph: Which picks must differ: `path` and `clique` are Li's, `near-copies` is ours.
        threshold: The similarity at which two picks are too alike.
        no_repeats: Whether a sentence that repeats an earlier one is never chosen.
        shortest_sentence: A sentence of fewer tokens is a last resort.
        shortest_unfinished: The same, for one that ends with no mark, as a heading does.
        stand_alone: The cues of boilerplate and of sentences that point back, if those are avoided.
    """

    sweeps: Annotated[int, msgspec.Meta(ge=0, le=10)] = 0
    per_cost: bool = False
    full_share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.8
    graph: Literal["off", "path", "clique", "near-copies"] = "off"
    threshold: float = 0.0
    no_repeats: bool = False
    shortest_sentence: Tokens = 0
    shortest_unfinished: Tokens = 0
    stand_alone: StandAlone | None = None

    @property
    def effort(self) -> Effort:
        return Effort(self.sweeps, self.per_cost)

    def for_training(self) -> "Rules":
        """Like the penalties, standing alone is for readers, and is no part of what is learned."""
        return msgspec.structs.replace(self, stand_alone=None)

    def candidates(self, batch: Batch, budget: Budget) -> Candidates:
        """The batch's sentences, as these rules and a budget restrict the choice among them."""
        return self.candidates_within(batch, budget.allowance(batch, self.full_share))

    def candidates_within(self, batch: Batch, allowance: Allowance) -> Candidates:
        sentences = batch.sentences
        eligibility = self._is_scrap(batch).astype(np.uint8)  # LAST_RESORT, or else ELIGIBLE
        eligibility[sentences.words == 0] = NEVER
        leans_on = ragged.filled(len(eligibility), -1, np.int64)
        if self.stand_alone:
            _stand_alone(sentences.offsets, self.stand_alone.cues(batch), eligibility, leans_on)
        if self.no_repeats:
            copies, firsts = ragged.number_distinct(sentences.fingerprints, sentences.offsets)
            if len(firsts) < len(copies):
                first_copies = firsts[copies]
                eligibility[first_copies != np.arange(len(copies))] = NEVER
                leans_on[leans_on >= 0] = first_copies[leans_on[leans_on >= 0]]
        graph = self._independence(batch)
        return Candidates(
            sentences.offsets, sentences.lengths, eligibility, leans_on, allowance, graph
        )

    def _is_scrap(self, batch: Batch) -> np.ndarray:
        lengths = batch.sentences.lengths
        scraps = lengths < self.shortest_sentence
        if self.shortest_unfinished:
            scraps |= (batch.values["ending"] == UNFINISHED) & (lengths < self.shortest_unfinished)
        return scraps

    def _independence(self, batch: Batch) -> Independence:
        if self.graph == "off":
            return UNRESTRICTED
        return independence(GRAPHS[self.graph], self.threshold, batch)


@kernel
def _stand_alone(
    offsets: np.ndarray, cues: Cues, eligibility: np.ndarray, leans_on: np.ndarray
) -> None:
    """Leave out boilerplate, and let a sentence that points back lean on the last one kept."""
    for document in range(len(offsets) - 1):
        first, stop, has_others = offsets[document], offsets[document + 1], False
        for sentence in range(first, stop):
            has_others |= not cues.is_boilerplate[sentence] and eligibility[sentence] != NEVER
        kept = -1  # the lead has nothing to point back to
        for sentence in range(first, stop):
            if cues.points_back[sentence]:
                leans_on[sentence] = kept
            # A document of nothing else may have been misjudged, and still gets a summary.
            if has_others and (cues.is_boilerplate[sentence] or eligibility[sentence] == NEVER):
                eligibility[sentence] = NEVER
            else:
                kept = sentence
