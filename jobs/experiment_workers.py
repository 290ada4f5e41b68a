"""Run an experiment's trials as Ray tasks. Import this within a `ray_session`."""

import logging
from collections.abc import Sequence
from itertools import product

import ray

from pipelines.ray_tasks import RayTasks
from structsum.experiment.comparisons import System
from structsum.experiment.prepared_corpus import FoldResult, PreparedCorpus
from structsum.experiment.results import FoldResults

log = logging.getLogger(__name__)


def _trial(prepared: PreparedCorpus, system: System, fold: int) -> FoldResult | None:
    return prepared.trial(system, prepared.folds[fold])


def run_trials(prepared: PreparedCorpus, systems: Sequence[System], workers: int) -> FoldResults:
    """Try each system on each fold, `workers` at a time."""
    shared, folds = ray.put(prepared), len(prepared.folds)
    results: dict[System, list[FoldResult | None]] = {system: [None] * folds for system in systems}
    trials = list(product(systems, range(folds)))
    finished = RayTasks().as_completed(_trial, [(shared, *trial) for trial in trials], workers)
    for done, (index, result) in enumerate(finished, 1):
        system, fold = trials[index]
        results[system][fold] = result
        details = [f"fold {fold}", *["small"] * system.small, *["collapsed"] * (result is None)]
        log.info("%d of %d: %s (%s)", done, len(trials), system.name, ", ".join(details))
    return results
