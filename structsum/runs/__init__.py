"""The bookkeeping of a run: its totals, samples, limits and report."""
