"""How a model chooses, apart from its scores: what it avoids, and how hard it searches."""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.block_rules import BlockRules, Gain
from structsum.selection.budget import Allowance, Budget
from structsum.selection.independence import GRAPHS, UNRESTRICTED, Independence, independence
from structsum.selection.needs.clues import MISSING_LEAD_IN
from structsum.selection.needs.found import Needs
from structsum.selection.needs.model import CostedNeeds, NeedsModel
from structsum.selection.objective import ELIGIBLE, NEVER, Candidates
from structsum.selection.search import Effort
from structsum.selection.standing_alone import Cues, StandAlone
from structsum.text.endings import UNFINISHED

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
        blocks: How headings, sections and turns count. Format version 3 added this and the rest.
        needs: What a sentence needs from the rest of a summary, and what that is worth.
        repeated_figure: The ROUGE that a figure costs when a summary gives it again.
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
    # Unset fields are not written, so a model of an earlier version keeps its id.
    blocks: BlockRules | UnsetType = UNSET
    needs: NeedsModel | UnsetType = UNSET
    repeated_figure: Gain | UnsetType = UNSET

    @property
    def effort(self) -> Effort:
        return Effort(self.sweeps, self.per_cost)

    def for_training(self) -> "Rules":
        """Without what is for readers, which like the penalties is no part of what is learned."""
        unset = dict.fromkeys(("blocks", "needs", "repeated_figure"), UNSET)
        return msgspec.structs.replace(self, stand_alone=None, **unset)

    def candidates(
        self, batch: Batch, budget: Budget, needs: CostedNeeds | None = None
    ) -> Candidates:
        """The batch's sentences, as these rules and a budget restrict the choice among them."""
        return self.candidates_within(batch, budget.allowance(batch, self.full_share), needs)

    def candidates_within(
        self, batch: Batch, allowance: Allowance, needs: CostedNeeds | None = None
    ) -> Candidates:
        sentences = batch.sentences
        eligibility = self._is_scrap(batch).astype(np.uint8)  # LAST_RESORT, or else ELIGIBLE
        eligibility[sentences.words == 0] = NEVER
        leans_on = ragged.filled(len(eligibility), -1, np.int64)
        if self.blocks:
            _leave_out(sentences.offsets, self.blocks.is_not_prose(batch), eligibility)
        if self.stand_alone:
            _stand_alone(sentences.offsets, self.stand_alone.cues(batch), eligibility, leans_on)
        if self.needs and needs:  # without its lead-in, an item may say the opposite
            _lean_on_lead_ins(needs.needs, eligibility, leans_on)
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
def _leave_out(offsets: np.ndarray, is_unwanted: np.ndarray, eligibility: np.ndarray) -> None:
    """Never choose the unwanted sentences, unless their document has no others."""
    for document in range(len(offsets) - 1):
        has_others = False
        for sentence in range(offsets[document], offsets[document + 1]):
            has_others |= not is_unwanted[sentence] and eligibility[sentence] != NEVER
        for sentence in range(offsets[document], offsets[document + 1]):
            if has_others and is_unwanted[sentence]:
                eligibility[sentence] = NEVER


@kernel
def _lean_on_lead_ins(needs: Needs, eligibility: np.ndarray, leans_on: np.ndarray) -> None:
    for sentence in range(len(leans_on)):
        for need in range(needs.offsets[sentence], needs.offsets[sentence + 1]):
            if needs.kinds[need] == MISSING_LEAD_IN:
                lead_in = needs.supports[need, 0]
                leans_on[sentence], eligibility[lead_in] = lead_in, ELIGIBLE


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
