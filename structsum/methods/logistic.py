"""`lr`: logistic regression on single sentences."""

from structsum.learning.examples import Examples, Fitted
from structsum.learning.method import C, Classifier, features


class Logistic(Classifier):
    name = "lr"
    SETTINGS = {"c": C, "features": features("wu-all")}
    FIRST_C = 0.5

    def fit(self, examples: Examples, c: float) -> Fitted:
        from sklearn.linear_model import LogisticRegression

        learner = LogisticRegression(C=c, max_iter=1000).fit(examples.inputs(), examples.labels)
        return Fitted(examples.basis @ learner.coef_[0])
