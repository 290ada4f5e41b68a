"""The papers' experiments, and any other comparison of methods, on one corpus."""
