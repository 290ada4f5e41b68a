"""Rules for markdown-it: the syntax that site generators and note-taking programs add."""
