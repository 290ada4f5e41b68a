"""Where the pipelines of a run are executed. The output is the same on all three."""

import argparse
import re

import loky

from pipelines.caller import root_logger_kept
from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor
from pipelines.executors.local import LocalExecutor
from pipelines.executors.ray import RayExecutor
from structsum.cli.flags import at_least
from structsum.core.errors import UsageError

_LOCAL_RUNNER = re.compile(r"(.*\.)?((switching|bundlebased)?direct|fnapi)(runner)?", re.IGNORECASE)


def executor_for(config: PipelineConfig) -> Executor:
    """The executor that a configuration asks for, once Beam's runner and flags are checked."""
    is_in_memory = bool(_LOCAL_RUNNER.fullmatch(config.runner))
    workers, flags = config.workers, config.beam_flags
    if config.ray_address is not None and not is_in_memory:
        raise UsageError(f"give --ray-address or --runner {config.runner}, not both")
    if flags or not is_in_memory:
        with root_logger_kept():
            from pipelines.executors import beam  # only now: Beam takes two seconds to import

            asked_of_beam = beam.check_flags(config, for_other_runner=not is_in_memory)
            workers = workers or asked_of_beam
            if not is_in_memory:
                return beam.BeamExecutor(config.runner, workers or loky.cpu_count(), flags)
    if config.ray_address is not None:
        return RayExecutor(config.ray_address, workers, flags)
    return LocalExecutor(workers or loky.cpu_count(), flags)


def add_executor_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("where to run (Beam's own flags pass through)").add_argument
    flag("--runner", help="Beam's runner (default: DirectRunner, on this machine)")
    flag(
        "--ray-address",
        metavar="ADDRESS",
        help="run on a Ray cluster, given as HOST:PORT, or `auto` inside a Ray job",
    )
    flag(
        "--workers",
        type=at_least(1),
        metavar="N",
        help="local processes, or how many of a cluster's workers to use (default: every CPU)",
    )
