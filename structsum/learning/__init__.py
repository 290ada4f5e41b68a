"""Training: the cutting-plane solver and the problems that it solves."""
