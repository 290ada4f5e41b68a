"""Comparisons on one corpus: of methods, as in the papers' experiments, and of finished models."""
