"""What a reader objects to and ROUGE does not: sentences that cannot stand alone.

These are never learned. ROUGE would teach a model to like them, for they are often short.
"""

import numpy as np

from structsum.features.batch import Batch
from structsum.features.layout import FINISHED
from structsum.features.phrases import Phrases

THIN = 4  # content words
_REFERS_BACK = Phrases(
    "he, she, they, it, his, her, their, its, that, those, these, this is, this was, this will,"
    " this means, and, but, so, yet, however, also, then, instead, both, neither, such"
)
_POINTS_ELSEWHERE = Phrases(
    "see also, read more, read the, read about, watch the, watch how, watch a, watch as,"
    " watch more, scroll down, click here, follow us, sign up, subscribe to, editor's,"
    " the opinions, photo by, photo credit, related stories, all rights, advertisement"
)
_CREDITS = Phrases("solely those, rights reserved")


def flaw_penalties(batch: Batch) -> np.ndarray:
    """How much more ROUGE a sentence must promise, to be chosen in spite of its flaws."""
    values = batch.values
    past_the_lead = values["full_sentences_before"] > 1  # the lead itself is usually chosen
    return (
        0.0015 * (_REFERS_BACK.opening(batch) & past_the_lead)
        + 0.003 * (values["open_quotation"] > 0)
        + 0.003 * (values["content_length"] <= THIN)
        + 0.003 * (values["ending"] != FINISHED)
        + 0.03 * (_POINTS_ELSEWHERE.opening(batch) | _CREDITS.anywhere(batch))
    )
