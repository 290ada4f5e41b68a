"""Training: the solver and its coordinator. No module here knows a method by name."""
