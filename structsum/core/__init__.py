"""What every other package builds on: errors, ragged arrays, kernels, documents and summaries."""
