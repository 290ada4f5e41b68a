"""Where the pipelines of a run are executed. The output is the same on all three."""

import re

import loky

from pipelines.caller import root_logger_kept
from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor
from pipelines.executors.local import LocalExecutor
from pipelines.executors.ray import RayExecutor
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

            if not is_in_memory:
                beam.check_runner(config.runner)
            asked_of_beam = beam.check_flags(config, for_other_runner=not is_in_memory)
            workers = workers or asked_of_beam
            if not is_in_memory:
                return beam.BeamExecutor(config.runner, workers, flags)
    if config.ray_address is not None:
        return RayExecutor(config.ray_address, workers, flags)
    return LocalExecutor(workers or loky.cpu_count(), flags)
