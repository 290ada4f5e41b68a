"""Forward-backward over a document's sentences, each in the summary (1) or out of it (0)."""

import numpy as np

from structsum.kernels.compiled import inner, kernel

CHAIN_SHAPE = (3, 2)  # log potentials: from 0, from 1 and from the start, to each label
START = 2


def posterior_log_odds(evidence: np.ndarray, offsets: np.ndarray, chain: np.ndarray) -> np.ndarray:
    """(sentences,) the log odds of being in the summary, given those of each by itself."""
    posteriors = np.empty_like(evidence)
    _forward_backward(evidence, offsets, chain, posteriors)
    return posteriors


@kernel
def _forward_backward(
    evidence: np.ndarray, offsets: np.ndarray, chain: np.ndarray, out: np.ndarray
) -> None:
    """With two labels, a message is one number: its log odds."""
    for document in range(len(offsets) - 1):
        message = chain[START, 1] - chain[START, 0]
        for sentence in range(offsets[document], offsets[document + 1]):
            out[sentence] = message + evidence[sentence]
            message = _passed(out[sentence], chain[0, 0], chain[0, 1], chain[1, 0], chain[1, 1])
        message = 0.0
        for sentence in range(offsets[document + 1] - 1, offsets[document] - 1, -1):
            out[sentence] += message
            odds = message + evidence[sentence]
            message = _passed(odds, chain[0, 0], chain[1, 0], chain[0, 1], chain[1, 1])


@inner
def _passed(odds: float, out_out: float, out_in: float, in_out: float, in_in: float) -> float:
    return np.logaddexp(out_in, odds + in_in) - np.logaddexp(out_out, odds + in_out)
