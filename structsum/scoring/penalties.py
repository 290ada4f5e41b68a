"""Penalties for what a reader objects to and ROUGE does not.

They are never learned. ROUGE would teach a model to like such sentences, for they are often short.
"""

from typing import Annotated

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.layout import FINISHED
from structsum.features.phrases import PhraseList, holds_phrase, opens_with

Penalty = Annotated[float, msgspec.Meta(ge=0, le=10)]


class Penalties(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How much more ROUGE a flawed sentence must promise. A model's file holds its penalties.

    Attributes:
        refers_back: For opening with one of `refers_back_openings`, anywhere past the lead.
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
        values = batch.values
        past_the_lead = values["full_sentences_before"] > 1  # the lead itself is usually chosen
        is_boilerplate = opens_with(batch, self.boilerplate_openings)
        is_boilerplate |= holds_phrase(batch, self.boilerplate_phrases)
        return (
            self.refers_back * (opens_with(batch, self.refers_back_openings) & past_the_lead)
            + self.open_quotation * (values["open_quotation"] > 0)
            + self.thin * (values["content_length"] <= self.thin_words)
            + self.not_a_statement * (values["ending"] != FINISHED)
            + self.boilerplate * is_boilerplate
        )
