"""ROUGE, extract F1, and how far a difference can be trusted."""
