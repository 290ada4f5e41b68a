"""Run an experiment's trials as Ray tasks. Import this within a `ray_session`."""

import logging
from collections.abc import Sequence
from itertools import islice, product

import ray

from pipelines.ray_cluster import result_of
from structsum.experiment.comparisons import System
from structsum.experiment.prepared_corpus import FoldResult, PreparedCorpus
from structsum.experiment.results import FoldResults

_ADVICE = "give the workers more memory, or lower --workers"

log = logging.getLogger(__name__)


@ray.remote(num_cpus=1)
def _trial(prepared: PreparedCorpus, system: System, fold: int) -> FoldResult | None:
    return prepared.trial(system, prepared.folds[fold])


def run_trials(prepared: PreparedCorpus, systems: Sequence[System], workers: int) -> FoldResults:
    """Try each system on each fold, `workers` at a time. Ray repeats a trial whose worker dies."""
    shared, folds = ray.put(prepared), len(prepared.folds)
    results: dict[System, list[FoldResult | None]] = {system: [None] * folds for system in systems}
    waiting, total = product(systems, range(folds)), len(systems) * folds
    running: dict[ray.ObjectRef, tuple[System, int]] = {}
    for done in range(1, total + 1):
        for trial in islice(waiting, workers - len(running)):
            running[_trial.remote(shared, *trial)] = trial
        [finished], _ = ray.wait(list(running))
        system, fold = running.pop(finished)
        result = result_of(finished, f"the Ray worker that tried {system.name}", _ADVICE)
        results[system][fold] = result
        details = [f"fold {fold}", *["small"] * system.small, *["collapsed"] * (result is None)]
        log.info("%d of %d: %s (%s)", done, total, system.name, ", ".join(details))
    return results
