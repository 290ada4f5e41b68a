"""A model: its parts, its file, and how it summarizes and explains."""
