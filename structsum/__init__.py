"""Trainable extractive summarization on CPUs."""
