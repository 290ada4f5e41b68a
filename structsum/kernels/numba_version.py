"""The releases of numba whose private classes compiler.py and kernel_cache.py are tested with."""

TESTED_NUMBA = "0.68"
NEWEST_PYTHON = "3.15"  # that those releases run on


def is_tested_numba() -> bool:
    import numba  # only now, since a build reads the constants before it has numba

    return numba.__version__.startswith(f"{TESTED_NUMBA}.")
