"""From strings to sentences, tokens and stems."""
