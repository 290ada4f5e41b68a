"""A model: its content, its file, and how it summarizes and explains."""
