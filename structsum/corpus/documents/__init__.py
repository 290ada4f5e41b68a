"""Readers of files that are one document each. Each gives prose: a blank line between blocks."""
