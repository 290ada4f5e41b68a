"""One module for each training problem. Each has `build(batch, task)`, which gives a `Problem`."""
