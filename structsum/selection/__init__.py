"""The search that turns scores into a summary within a budget."""
