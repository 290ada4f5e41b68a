"""The methods that the structural learners are compared with."""
