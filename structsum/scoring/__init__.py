"""From a batch to the objective that the search maximizes."""
