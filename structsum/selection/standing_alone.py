"""What keeps a summary readable by itself: no boilerplate, and no dangling sentence."""

from typing import Annotated

import msgspec
import numpy as np

from structsum.core import ragged
from structsum.features.batch import Batch
from structsum.features.layout import UNFINISHED
from structsum.features.phrases import PhraseList, holds_phrase, opens_with
from structsum.text.tokens import CAPITAL, NUMBER, STOP_WORD

# Like the cues, these decide stored models' summaries: to change one, make it a field.
_LONGEST_BYLINE = 20  # tokens
_LONGEST_CREDIT = 12
_WORDS_OF_A_JOB_TITLE = 2  # as in "By Ada Quill, health correspondent"


class StandAlone(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The cues, as a model's file holds them. `features/phrases.py` says how they match.

    Attributes:
        points_back: A sentence that opens so is chosen only with the one before it.
        boilerplate_openings: A sentence that opens so is left out.
        boilerplate_phrases: So is one that holds any of these.
        byline_openings: So is a short one that opens so and is mostly names.
        credit_openings: So is a picture's credit, and the caption that it follows.
        credit_phrases: These make a credit too, in a sentence with brackets or with no full stop.
        filler_share: What a sentence must say, against the rest of the summary, to fill the last
            of a tight budget.
    """

    points_back: PhraseList
    boilerplate_openings: PhraseList
    boilerplate_phrases: PhraseList
    byline_openings: PhraseList
    credit_openings: PhraseList
    credit_phrases: PhraseList
    filler_share: Annotated[float, msgspec.Meta(ge=0, lt=1)]

    def is_boilerplate(self, batch: Batch) -> np.ndarray:
        """(sentences,) whether each is a caption, a byline, a credit or a call to the reader."""
        return (
            opens_with(batch, self.boilerplate_openings)
            | holds_phrase(batch, self.boilerplate_phrases)
            | self._is_byline(batch)
            | self._is_credit_or_caption(batch)
        )

    def leans_on(self, batch: Batch, is_left_out: np.ndarray) -> np.ndarray:
        """(sentences,) the sentence that each points back to, or -1.

        That is the one before it, but for those left out. The lead has nothing to point back to.
        """
        kept = np.where(is_left_out, -1, np.arange(len(is_left_out)))
        before = np.append(-1, np.maximum.accumulate(kept))[:-1]
        first = ragged.spread(batch.sentences.offsets[:-1], batch.sentences.offsets)
        return np.where(opens_with(batch, self.points_back) & (before >= first), before, -1)

    def _is_byline(self, batch: Batch) -> np.ndarray:
        found = opens_with(batch, self.byline_openings)
        found &= batch.sentences.lengths <= _LONGEST_BYLINE
        for sentence in np.flatnonzero(found):
            marks = batch.words.marks[slice(*batch.token_offsets[sentence : sentence + 2])]
            names = np.sum((marks & (CAPITAL | NUMBER) > 0) & (marks & STOP_WORD == 0))
            plain = np.sum(marks & (CAPITAL | NUMBER | STOP_WORD) == 0)
            allowed = _WORDS_OF_A_JOB_TITLE * (batch.values["ending"][sentence] == UNFINISHED)
            found[sentence] = plain <= allowed and 2 * names >= len(marks) - plain
        return found

    def _is_credit_or_caption(self, batch: Batch) -> np.ndarray:
        sentences, values = batch.sentences, batch.values
        is_set_apart = (values["bracketed_share"] > 0) | (values["ending"] == UNFINISHED)
        found = opens_with(batch, self.credit_openings)
        found |= holds_phrase(batch, self.credit_phrases) & is_set_apart
        is_bare_credit = found & (sentences.lengths <= _LONGEST_CREDIT) & (batch.positions > 0)
        found[:-1] |= is_bare_credit[1:] & (sentences.starts[1:] - sentences.ends[:-1] <= 1)
        return found
