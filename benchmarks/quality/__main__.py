"""Measure the quality of the summaries on the test splits.

    python -m benchmarks.quality CORPORA [SECTION...] [--work FOLDER]

docs/results.md says what CORPORA holds. The first section runs featurize, train and predict with
their defaults. Small models are trained in this process. Models in --work are used again.
"""

import argparse
import logging
import tempfile

from benchmarks.quality import languages, methods, queries, readability, tastes, training
from benchmarks.quality.scoring import Corpora

SECTIONS = (
    methods.pipeline,
    methods.equal_length,
    methods.bundled,
    training.auto,
    training.context,
    training.general_large,
    readability.flaws,
    readability.standing_alone,
    queries.queries,
    queries.digests,
    training.budgets,
    training.fine_tuning,
    training.unseen_fields,
    languages.languages,
    languages.trained_in_language,
    tastes.extracts,
    tastes.few_extracts,
    tastes.derived_extracts,
    methods.baselines,
    methods.learning_curve,
    methods.packaged,
    methods.logistic,
)


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--work")
    args = parser.parse_args()
    logging.disable(logging.WARNING)  # small trainings warn that they are small
    with tempfile.TemporaryDirectory() as scratch:
        corpora = Corpora(args.corpora, args.work or scratch)
        for name in args.sections or sections:
            sections[name](corpora)


if __name__ == "__main__":
    main()
