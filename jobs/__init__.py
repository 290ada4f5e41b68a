"""Programs that drive Ray and the pipelines."""
