"""What users hand in and get back: `Document` and `Summary`."""
