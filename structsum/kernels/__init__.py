"""Compiling with numba: the decorators, the cache, and the ragged arrays that kernels take."""
