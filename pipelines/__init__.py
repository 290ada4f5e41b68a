"""The Beam pipelines: featurize and predict."""
