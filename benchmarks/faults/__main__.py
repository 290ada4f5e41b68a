"""Strike the four jobs with 100 seeded faults, and check that nothing is lost or doubled.

    python -m benchmarks.faults [SCENARIO...] [--seed 0]

After each fault the output must be the earlier result or the new one, whole, and no process may be
left. Exit status 0 must mean the new one, with no other file beside it. The next fault strikes the
rerun, and every so often a rerun is left undisturbed, and must succeed.
"""

import argparse
import random
import tempfile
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
from benchmarks.faults.site import open_site
from benchmarks.faults.targets import (
    PUBLISHING,
    WITH_A_CHECKPOINT,
    WITH_WORKERS,
    WRITING,
    BatchTarget,
    TrainTarget,
)

FAULTS_BETWEEN_RECOVERIES = 5

# The target, and how often each fault strikes it in each phase.
SCENARIOS = {
    "predict": (
        partial(BatchTarget, job="predict", workers=2),
        {
            WRITING: {KILL: 2, INTERRUPT: 1, TERMINATE: 1, KILL_WORKER: 3, REPLACE_INPUT: 2},
            PUBLISHING: {KILL: 4, INTERRUPT: 1, TERMINATE: 1},
        },
    ),
    "featurize": (
        partial(BatchTarget, job="featurize"),
        {
            WRITING: {KILL: 1, INTERRUPT: 1, KILL_WORKER: 1, REPLACE_INPUT: 2, REMOVE_INPUT: 2},
            PUBLISHING: {KILL: 3},
        },
    ),
    "nightly-s3": (
        partial(BatchTarget, job="nightly", on_store=True),
        {
            WRITING: {
                KILL: 2,
                KILL_WORKER: 1,
                REPLACE_INPUT: 2,
                REMOVE_INPUT: 2,
                OUTAGE: 3,
                EXPIRED_TOKEN: 3,
            },
            PUBLISHING: {KILL: 9, TERMINATE: 2, OUTAGE: 3, EXPIRED_TOKEN: 3},
        },
    ),
    "predict-ray": (
        partial(BatchTarget, job="predict", on_ray=True),
        {
            WRITING: {
                KILL: 2,
                INTERRUPT: 1,
                TERMINATE: 1,
                KILL_WORKER: 3,
                REPLACE_INPUT: 2,
                REMOVE_INPUT: 2,
            },
            PUBLISHING: {KILL: 4},
        },
    ),
    "nightly-ray-s3": (
        partial(BatchTarget, job="nightly", workers=2, on_ray=True, on_store=True),
        {
            WRITING: {
                KILL: 2,
                KILL_WORKER: 2,
                KILL_NODE: 4,
                REPLACE_INPUT: 1,
                REMOVE_INPUT: 1,
                OUTAGE: 2,
                EXPIRED_TOKEN: 2,
            },
            PUBLISHING: {KILL: 5, OUTAGE: 1, EXPIRED_TOKEN: 1},
        },
    ),
    "train-ray": (
        TrainTarget,
        {
            WITH_WORKERS: {KILL: 2, KILL_WORKER: 2},
            WITH_A_CHECKPOINT: {KILL: 2, KILL_WORKER: 2, INTERRUPT: 1},
        },
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| Scenario | Fault | Moment | Exit status | Result found |\n|---|---|---|---|---|")
    total = 0
    with tempfile.TemporaryDirectory() as folder, open_site(Path(folder)) as site:
        for name in args.scenarios or SCENARIOS:
            target, plan = SCENARIOS[name]
            faults = [
                (fault, phase)
                for phase, counts in plan.items()
                for fault, count in counts.items()
                for _ in range(count)
            ]
            random.Random(args.seed).shuffle(faults)
            campaign = Campaign(target(site), args.seed)
            for number, (fault, phase) in enumerate(faults, 1):
                print(f"| {name} | {campaign.trial(fault, phase)} |", flush=True)
                if number % FAULTS_BETWEEN_RECOVERIES == 0 or number == len(faults):
                    campaign.recover()
            total += len(faults)
    print(f"{total} faults: nothing was lost or doubled")


if __name__ == "__main__":
    main()
