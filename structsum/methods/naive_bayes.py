"""`nb`: naive Bayes, in which each value counts once, by the bin that it falls in."""

import numpy as np

from structsum.learning.examples import Examples, Fitted
from structsum.learning.method import Classifier, features


class NaiveBayes(Classifier):
    name = "nb"
    SETTINGS = {"features": features("wu-all")}

    def fit(self, examples: Examples, c: float) -> Fitted:
        from sklearn.naive_bayes import MultinomialNB

        seen = np.flatnonzero(examples.counts.sum(axis=0))
        learner = MultinomialNB().fit(examples.counts[:, seen], examples.labels)
        outside, inside = learner.feature_log_prob_
        scores_by_feature = np.zeros(examples.counts.shape[1])
        scores_by_feature[seen] = inside - outside
        return Fitted(scores_by_feature)
