"""`lr`: logistic regression on single sentences."""

from sklearn.linear_model import LogisticRegression

from structsum.baselines.examples import Examples, Fitted


def fit(examples: Examples, c: float) -> Fitted:
    learner = LogisticRegression(C=c, max_iter=1000).fit(examples.features(), examples.labels)
    return Fitted(examples.basis @ learner.coef_[0])
