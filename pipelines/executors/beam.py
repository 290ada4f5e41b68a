"""Hand a run to one of Beam's own runners, such as Prism, Flink or Spark, as one pipeline."""

import difflib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import create_runner

from pipelines.caller import root_logger_kept, signal_handlers_kept
from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor, Tick
from pipelines.tasks import Task
from pipelines.transforms import build
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError, UsageError

_OUR_ERROR = re.compile(r"structsum\.[\w.]+Error: (.*?)( \[while running '.*)?$", re.MULTILINE)

log = logging.getLogger(__name__)


class BeamExecutor(Executor):
    divides_work = True

    def __init__(self, runner: str, workers: int, beam_flags: Sequence[str]) -> None:
        if "dask" in runner.lower():
            raise UsageError(
                "DaskRunner drops parts of a pipeline in silence; use DirectRunner or --ray-address"
            )
        try:
            create_runner(runner)
        except (ValueError, ImportError, AttributeError) as error:
            raise UsageError(f"cannot use --runner {runner}: {error}") from error
        self._runner = runner
        self._workers = workers
        self._flags = [f"--runner={runner}", *beam_flags]

    def workers(self) -> int:
        return self._workers

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        with ThreadPoolExecutor() as threads:  # a runner returns no values, and is slow to start
            return list(threads.map(function, items))

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Task]:
        for task in tasks:
            try:
                with (
                    root_logger_kept(),
                    signal_handlers_kept(),
                    beam.Pipeline(options=PipelineOptions(self._flags)) as pipeline,
                ):
                    build(pipeline, task)
            except Exception as error:  # runners raise anything from ValueError to grpc.RpcError
                raise StructsumError(self._explain(error)) from error
            yield task

    def close(self) -> None:
        """The runner's workers are its own."""

    def _explain(self, error: Exception) -> str:
        """One line from a runner's failure, which may hold a worker's inside pages of traces."""
        if ours := _OUR_ERROR.search(str(error)):
            return ours[1]
        cause = str(error).strip().rpartition("\n")[2]
        return f"{self._runner} failed with {type(error).__name__}: {cause}; see its own log"


def check_flags(config: PipelineConfig, for_other_runner: bool) -> int | None:
    """Refuse what is no flag of Beam's or of the runner's. Returns any `--direct_num_workers`."""
    # Beam's own parser only warns of a flag that it does not know.
    parser: Any = Parser("", description=None, example="")
    parser.add_value_provider_argument = parser.add_argument
    for options in {str(options): options for options in PipelineOptions.__subclasses__()}.values():
        options._add_argparse_args(parser)
    parser.set_defaults(direct_num_workers=None)
    parser.prog = "structsum COMMAND"
    known, unknown = parser.parse_known_args(config.beam_flags)
    if wrong := _not_a_runners(unknown, config) if for_other_runner else unknown:
        parser.error(f"unrecognized arguments: {' '.join(wrong)}")
    if unknown:
        log.info("passing on to %s: %s", config.runner, " ".join(_names(unknown)))
    if known.no_wait_until_finish:
        raise UsageError("--no_wait_until_finish would leave the output unpublished; leave it out")
    return known.direct_num_workers and max(known.direct_num_workers, 1)


def _not_a_runners(arguments: Sequence[str], config: PipelineConfig) -> list[str]:
    """A runner defines flags in Java that Python has never heard of, and ignores any others.

    So a slip in one of ours must not reach it. Its names have no `-`, and are not close to ours.
    """
    ours = [f"--{field.name}" for field in fields(config)]
    strays = [
        argument
        for before, argument in zip(["", *arguments], arguments, strict=False)
        if not argument.startswith("--") and (not before.startswith("--") or "=" in before)
    ]
    return strays + [
        name
        for name in _names(arguments)
        if "-" in name[2:] or difflib.get_close_matches(name, ours, cutoff=0.85)
    ]


def _names(arguments: Sequence[str]) -> list[str]:
    """The flags without their values, which may be secrets."""
    return [each.partition("=")[0] for each in arguments if each.startswith("--")]
