"""`svm`: a linear SVM on single sentences. Without balanced classes it scores like LEAD."""

from structsum.learning.examples import Examples, Fitted
from structsum.learning.method import C, Classifier, features


class Svm(Classifier):
    name = "svm"
    SETTINGS = {"c": C, "features": features("wu-all")}
    FIRST_C = 0.05

    def fit(self, examples: Examples, c: float) -> Fitted:
        from sklearn.svm import LinearSVC

        learner = LinearSVC(C=c, class_weight="balanced", dual=False)
        return Fitted(examples.basis @ learner.fit(examples.inputs(), examples.labels).coef_[0])
