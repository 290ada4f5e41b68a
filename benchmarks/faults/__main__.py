"""Strike the batch jobs and training with seeded faults.

    python -m benchmarks.faults [SCENARIO...] [--seed 0] [--warm]

After each fault the output must be the earlier result or the new one, whole, and no process may be
left. Exit status 0 must mean the new one, with no other file beside it. The next fault strikes the
rerun, and every so often a rerun is left undisturbed, and must succeed.

`reading-s3` breaks off the download of a file of each format, and `memory-ray` gives the jobs a
cluster on which every task runs out of memory.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.faults.campaign import (
    EXPIRED_TOKEN,
    INTERRUPT,
    KILL,
    KILL_NODE,
    KILL_WORKER,
    OUTAGE,
    REMOVE_INPUT,
    REPLACE_INPUT,
    TERMINATE,
    Campaign,
)
from benchmarks.faults.memory import memory_trials
from benchmarks.faults.reading import BREAKS, EXPIRES, KINDS, ReadingTrials
from benchmarks.faults.site import Site, open_site
from benchmarks.faults.starting import FreshCommand, WarmCommand
from benchmarks.faults.targets import (
    BatchTarget,
    TrainTarget,
)

FAULTS_BETWEEN_RECOVERIES = 5

# The target, and how often each fault strikes it in its first phase and in its second.
SCENARIOS = {
    "predict": (
        partial(BatchTarget, job="predict", workers=2),
        {KILL: (3, 6), INTERRUPT: (2, 2), TERMINATE: (2, 2), KILL_WORKER: (4, 0)}
        | {REPLACE_INPUT: (3, 0), REMOVE_INPUT: (1, 0)},
    ),
    "featurize": (
        partial(BatchTarget, job="featurize"),
        {KILL: (1, 3), INTERRUPT: (1, 0), KILL_WORKER: (1, 0)}
        | {REPLACE_INPUT: (2, 0), REMOVE_INPUT: (2, 0)},
    ),
    "predict-groups": (
        partial(BatchTarget, job="predict", workers=2, in_groups=True),
        {KILL: (3, 2), INTERRUPT: (1, 0), KILL_WORKER: (2, 0)}
        | {REPLACE_INPUT: (1, 0), REMOVE_INPUT: (1, 0)},
    ),
    "nightly-s3": (
        partial(BatchTarget, job="nightly", workers=2, on_store=True),
        {KILL: (2, 10), INTERRUPT: (0, 3), TERMINATE: (0, 3), KILL_WORKER: (1, 0)}
        | {REPLACE_INPUT: (2, 0), REMOVE_INPUT: (2, 0), OUTAGE: (3, 3), EXPIRED_TOKEN: (3, 3)},
    ),
    "predict-ray": (
        partial(BatchTarget, job="predict", on_ray=True),
        {KILL: (2, 2), INTERRUPT: (1, 0), TERMINATE: (1, 0), KILL_WORKER: (2, 0)}
        | {REPLACE_INPUT: (1, 0), REMOVE_INPUT: (1, 0)},
    ),
    "nightly-ray-s3": (
        partial(BatchTarget, job="nightly", workers=2, on_ray=True, on_store=True),
        {KILL: (2, 5), KILL_WORKER: (2, 0), KILL_NODE: (3, 0)}
        | {REPLACE_INPUT: (1, 0), REMOVE_INPUT: (1, 0), OUTAGE: (2, 1), EXPIRED_TOKEN: (2, 1)},
    ),
    "train-ray": (TrainTarget, {KILL: (2, 2), KILL_WORKER: (2, 2), INTERRUPT: (0, 1)}),
}
READING, MEMORY = "reading-s3", "memory-ray"
NAMES = (*SCENARIOS, READING, MEMORY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(NAMES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--warm", action="store_true", help="fork commands from a warm process")
    args = parser.parse_args()
    print("| Scenario | Fault | Moment | Exit status | Result found |\n|---|---|---|---|---|")
    total, began = 0, time.monotonic()
    with tempfile.TemporaryDirectory() as folder, open_site(Path(folder)) as site:
        for name in args.scenarios or NAMES:
            for row in _rows(name, site, args.seed, args.warm):
                print(f"| {name} | {row} |", flush=True)
                total += 1
    minutes = (time.monotonic() - began) / 60
    print(f"{total} faults in {minutes:.0f} minutes: nothing was lost or doubled")


def _rows(name: str, site: Site, seed: int, warm: bool) -> Iterator[str]:
    start = WarmCommand if warm else FreshCommand
    if name == MEMORY:
        yield from memory_trials(site, start)
    elif name == READING:
        for kind in KINDS:
            trials = ReadingTrials(site, kind, seed, start)
            yield from (f"{kind or 'DUC'}: {trials.trial(fault)}" for fault in (EXPIRES, BREAKS))
    else:
        make_target, plan = SCENARIOS[name]
        target = make_target(site)
        faults = [
            (fault, phase)
            for fault, counts in plan.items()
            for phase, count in zip(target.phases, counts, strict=True)
            for _ in range(count)
        ]
        random.Random(seed).shuffle(faults)
        campaign = Campaign(target, seed, warm)
        for number, (fault, phase) in enumerate(faults, 1):
            yield campaign.trial(fault, phase)
            if number % FAULTS_BETWEEN_RECOVERIES == 0 or number == len(faults):
                campaign.recover()


if __name__ == "__main__":
    main()
