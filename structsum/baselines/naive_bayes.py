"""`nb`: naive Bayes over slots, so that each value counts once, by the bin that it falls in."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from structsum.baselines.examples import Examples, Fitted


def fit(examples: Examples, c: float) -> Fitted:
    seen = np.flatnonzero(examples.slots.sum(axis=0))
    outside, inside = (
        MultinomialNB().fit(examples.slots[:, seen], examples.labels).feature_log_prob_
    )
    table = np.zeros(examples.slots.shape[1])
    table[seen] = inside - outside
    return Fitted(table)
