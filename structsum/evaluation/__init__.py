"""ROUGE, extract F1, how far a difference can be trusted, and a run's totals, limits and report."""
