"""What keeps a summary readable by itself: no boilerplate, and no dangling sentence."""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.phrases import PhraseList, cues_in
from structsum.kernels.compiled import inner, kernel
from structsum.text.endings import UNFINISHED
from structsum.text.tokens import CAPITAL, NUMBER, STOP_WORD

# Like the cues, these decide stored models' summaries: to change one, make it a field.
_LONGEST_BYLINE = 20  # tokens
_LONGEST_CREDIT = 12
_WORDS_OF_A_JOB_TITLE = 2  # as in "By Ada Quill, health correspondent"


class Cues(NamedTuple):
    """Each array has the shape (sentences,)."""

    is_boilerplate: np.ndarray  # a caption, a byline, a credit or a call to the reader
    points_back: np.ndarray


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

    def cues(self, batch: Batch) -> Cues:
        """What the cues say of each sentence."""
        openings = self.boilerplate_openings, self.byline_openings, self.credit_openings
        phrases = self.boilerplate_phrases, self.credit_phrases
        found = cues_in(batch, (self.points_back, *openings), phrases)
        is_boilerplate = np.empty(len(batch.openings), np.bool_)
        _mark_boilerplate(
            found[1:],
            batch.sentences.starts,
            batch.sentences.ends,
            batch.token_offsets,
            batch.words.marks,
            batch.values.of(("position", "ending", "bracketed_share")),
            is_boilerplate,
        )
        return Cues(is_boilerplate, found[0])


@kernel
def _mark_boilerplate(
    found: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    token_offsets: np.ndarray,
    marks: np.ndarray,
    values: np.ndarray,
    out: np.ndarray,
) -> None:
    for sentence in range(len(out)):
        opens_so, opens_byline, opens_credit, holds_phrase, holds_credit = found[:, sentence]
        position, ending, bracketed_share = values[:, sentence]
        own = marks[token_offsets[sentence] : token_offsets[sentence + 1]]
        is_byline = opens_byline and _is_mostly_names(own, ending == UNFINISHED)
        is_credit = opens_credit or (holds_credit and (bracketed_share > 0 or ending == UNFINISHED))
        out[sentence] = opens_so or holds_phrase or is_byline or is_credit
        # A short credit takes along the caption just before it.
        if is_credit and len(own) <= _LONGEST_CREDIT and position > 0:
            out[sentence - 1] |= starts[sentence] - ends[sentence - 1] <= 1


@inner
def _is_mostly_names(marks: np.ndarray, is_unfinished: bool) -> bool:
    names = plain = 0
    for mark in marks:
        names += mark & (CAPITAL | NUMBER) > 0 and mark & STOP_WORD == 0
        plain += mark & (CAPITAL | NUMBER | STOP_WORD) == 0
    return (
        len(marks) <= _LONGEST_BYLINE
        and plain <= _WORDS_OF_A_JOB_TITLE * is_unfinished
        and 2 * names >= len(marks) - plain
    )
