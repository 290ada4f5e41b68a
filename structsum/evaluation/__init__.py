"""The measures of a summary, and how far a difference in them can be trusted."""
