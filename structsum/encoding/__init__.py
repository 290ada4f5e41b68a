"""From features to the numbers that weights are learned for and looked up by."""
