"""Clocks for a machine whose speed drifts."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

Name = TypeVar("Name")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def best_of(repeats: int, rivals: Mapping[Name, Callable[[], object]]) -> dict[Name, float]:
    """Each one's shortest time. They take turns, so that a slow spell falls on all alike."""
    turns = [{name: seconds(work) for name, work in rivals.items()} for _ in range(repeats)]
    return {name: min(turn[name] for turn in turns) for name in rivals}
