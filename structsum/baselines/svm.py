"""`svm`: a linear SVM on single sentences. Without balanced classes it scores like LEAD."""

from sklearn.svm import LinearSVC

from structsum.baselines.examples import Examples, Fitted


def fit(examples: Examples, c: float) -> Fitted:
    learner = LinearSVC(C=c, class_weight="balanced", dual=False)
    return Fitted(examples.basis @ learner.fit(examples.features(), examples.labels).coef_[0])
