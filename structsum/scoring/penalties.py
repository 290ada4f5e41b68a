"""Penalties for what a reader objects to and ROUGE does not.

They are never learned. ROUGE would teach a model to like such sentences, for they are often short.
"""

from typing import Annotated

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.phrases import PhraseList, cues_in
from structsum.kernels.compiled import kernel
from structsum.text.endings import FINISHED

Penalty = Annotated[float, msgspec.Meta(ge=0, le=10)]
_VALUES = ("full_sentences_before", "open_quotation", "content_length", "ending")


class Penalties(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How much more ROUGE a flawed sentence must promise. A model's file holds its penalties.

    Attributes:
        refers_back: For opening with one of `refers_back_openings`, after two full sentences.
        open_quotation: For holding half of a quotation.
        thin: For having at most `thin_words` content words.
        not_a_statement: For ending with anything but a full stop or an exclamation mark.
        boilerplate: For opening with one of `boilerplate_openings`, or holding one of
            `boilerplate_phrases`.
    """

    refers_back: Penalty
    refers_back_openings: PhraseList
    open_quotation: Penalty
    thin: Penalty
    thin_words: Annotated[int, msgspec.Meta(ge=0, le=1000)]
    not_a_statement: Penalty
    boilerplate: Penalty
    boilerplate_openings: PhraseList
    boilerplate_phrases: PhraseList

    def of(self, batch: Batch) -> np.ndarray:
        """(sentences,) the sum of each one's penalties."""
        openings = self.refers_back_openings, self.boilerplate_openings
        flaws = self.refers_back, self.open_quotation, self.thin, self.not_a_statement
        penalties = np.empty(len(batch.openings))
        _add_up(
            np.array([*flaws, self.boilerplate], np.float64),
            self.thin_words,
            cues_in(batch, openings, (self.boilerplate_phrases,)),
            batch.values.of(_VALUES),
            penalties,
        )
        return penalties


@kernel
def _add_up(
    amounts: np.ndarray, thin_words: int, cues: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    refers_back, open_quotation, thin, not_a_statement, boilerplate = amounts
    for sentence in range(len(out)):
        points_back, opens_as_boilerplate, holds_boilerplate = cues[:, sentence]
        full_before, is_half_quoted, content_length, ending = values[:, sentence]
        out[sentence] = (
            refers_back * (points_back and full_before > 1)  # the lead itself is usually chosen
            + open_quotation * (is_half_quoted > 0)
            + thin * (content_length <= thin_words)
            + not_a_statement * (ending != FINISHED)
            + boilerplate * (opens_as_boilerplate or holds_boilerplate)
        )
