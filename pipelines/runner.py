"""Where a Beam pipeline runs: in local worker processes, or on the runner that the user names."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import create_runner
from joblib import cpu_count

from pipelines.workers import run_in_workers
from structsum.cli.flags import Parser, at_least
from structsum.core.errors import StructsumError, UsageError

# Our annotations are for mypy. Beam would choose coders by them, and it misreads several.
beam.typehints.disable_type_annotations()

Build = Callable[[beam.Pipeline], object]

_LOCAL_RUNNER = re.compile(r"(.*\.)?((switching|bundlebased)?direct|fnapi)(runner)?", re.IGNORECASE)
_OUR_ERROR = re.compile(r"structsum\.[\w.]+Error: (.*?)( \[while running '.*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Runner:
    name: str
    workers: int
    beam_flags: tuple[str, ...] = ()

    @property
    def is_local(self) -> bool:
        return bool(_LOCAL_RUNNER.fullmatch(self.name))

    def run(self, builds: Sequence[Build]) -> None:
        """Run independent pipelines to their end: side by side if local, else one by one."""
        if self.is_local:
            run_in_workers([partial(self._run_in_this_process, build) for build in builds])
        else:
            for build in builds:
                self._submit(build)

    def _run_in_this_process(self, build: Build) -> None:
        # By name, DirectRunner would first try to download Prism. This is its engine without it.
        options = PipelineOptions(
            list(self.beam_flags), direct_num_workers=1, direct_running_mode="in_memory"
        )
        try:
            with beam.Pipeline(FnApiRunner(), options) as pipeline:
                build(pipeline)
        except StructsumError as error:
            raise StructsumError(str(error).partition(" [while running '")[0]) from error

    def _submit(self, build: Build) -> None:
        try:
            with beam.Pipeline(
                options=PipelineOptions([f"--runner={self.name}", *self.beam_flags])
            ) as pipeline:
                build(pipeline)
        except Exception as error:  # runners raise anything from ValueError to grpc.RpcError
            raise StructsumError(_explain(self.name, error)) from error


def _explain(runner: str, error: Exception) -> str:
    """One line from a runner's failure, which may hold a worker's inside pages of traces."""
    if ours := _OUR_ERROR.search(str(error)):
        return ours[1]
    cause = str(error).strip().splitlines()[-1:] or [""]
    return f"{runner} failed with {type(error).__name__}: {cause[0]}; see the runner's own log"


def add_runner_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("Beam (its own flags pass through)").add_argument
    flag("--runner", default="DirectRunner", help="default: DirectRunner, on this machine")
    flag(
        "--workers",
        type=at_least(1),
        metavar="N",
        help="local processes, or how many workers a cluster has (default: one for each CPU)",
    )


def runner_from(args: argparse.Namespace, other_flags: Sequence[str], command: str) -> Runner:
    """The runner that the flags ask for. `other_flags` must all be Beam's."""
    # Beam's own parser only warns of a flag that it does not know.
    beam_parser: Any = Parser(command, description=None, example="")
    beam_parser.add_value_provider_argument = beam_parser.add_argument
    for options in {str(options): options for options in PipelineOptions.__subclasses__()}.values():
        options._add_argparse_args(beam_parser)
    beam_args = beam_parser.parse_args(other_flags)
    if beam_args.no_wait_until_finish:
        raise UsageError("--no_wait_until_finish would leave the output unpublished; leave it out")

    direct_workers = any(flag.startswith("--direct_num_workers") for flag in other_flags)
    workers = args.workers or (direct_workers and beam_args.direct_num_workers) or cpu_count()
    runner = Runner(args.runner, max(workers, 1), tuple(other_flags))
    if not runner.is_local:
        _check_runner(runner.name)
    return runner


def _check_runner(name: str) -> None:
    if "dask" in name.lower():
        raise UsageError(
            "DaskRunner drops parts of a pipeline in silence; use DirectRunner or FlinkRunner"
        )
    try:
        create_runner(name)
    except (ValueError, ImportError, AttributeError) as error:
        raise UsageError(f"cannot use --runner {name}: {error}") from error
