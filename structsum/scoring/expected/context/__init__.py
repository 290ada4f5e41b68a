"""The context network, which corrects the expected reference by reading the words in order."""
