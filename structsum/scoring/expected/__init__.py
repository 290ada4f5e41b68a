"""The expected reference: which n-grams an unseen reference summary is likely to hold."""
