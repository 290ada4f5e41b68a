"""Documents, and the readers that find them in users' files."""
