"""Pair summaries with documents."""

from structsum.evaluation.summary_files import candidates_for as candidates_for
