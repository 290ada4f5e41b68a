"""What a model sees of a document."""
