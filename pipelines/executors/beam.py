"""Hand a run to one of Beam's own runners, such as Prism, Flink or Spark, as one pipeline."""

import difflib
import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import fields
from importlib import import_module
from typing import Any

import apache_beam as beam
import loky
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineResult, create_runner

from pipelines.caller import root_logger_kept, signal_handlers_kept, signals_held
from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor, Tick
from pipelines.tasks import Task
from pipelines.transforms import build
from structsum.cli.flags import Parser
from structsum.core.errors import StructsumError, UsageError

_OUR_ERROR = re.compile(r"structsum\.[\w.]+Error: (.*?)( \[while running '.*)?$", re.MULTILINE)
# A scheduler kills the command soon after its SIGTERM: Kubernetes after 30 seconds.
_SUBMIT_SECONDS = _CANCEL_SECONDS = 10

log = logging.getLogger(__name__)


class BeamExecutor(Executor):
    divides_work = True

    def __init__(self, runner: str, workers: int | None, beam_flags: Sequence[str]) -> None:
        self._runner = runner
        self._workers = workers or loky.cpu_count()
        # Of two flags the later counts, so the user's own come last.
        self._flags = [f"--runner={runner}", *_flags_for_workers(runner, workers), *beam_flags]

    def workers(self) -> int:
        return self._workers

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        with ThreadPoolExecutor() as threads:  # a runner returns no values, and is slow to start
            return list(threads.map(function, items))

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Task]:
        for task in tasks:
            try:
                with root_logger_kept(), signal_handlers_kept():
                    pipeline = beam.Pipeline(options=PipelineOptions(self._flags))
                    build(pipeline, task)
                    self._submit_and_wait(pipeline)
            except Exception as error:  # runners raise anything from ValueError to grpc.RpcError
                raise StructsumError(self._explain(error)) from error
            yield task

    def close(self) -> None:
        """The runner's workers are its own."""

    def _submit_and_wait(self, pipeline: beam.Pipeline) -> None:
        """Wait in another thread: once its wait is interrupted, Beam drops the job's connection."""
        outcome: Future = Future()
        job = None
        try:
            with signals_held(_SUBMIT_SECONDS):  # until there is a job to cancel
                job = pipeline.run()
                wait = job.wait_until_finish
                threading.Thread(target=_call, args=(wait, outcome), daemon=True).start()
            log.info("%s has the job", self._runner)
            outcome.result()
        except BaseException as error:
            if job and not outcome.done():
                self._cancel(job)
            elif not job and not isinstance(error, Exception):
                log.warning(
                    "%s had not confirmed the job; if it has it, end it there", self._runner
                )
            raise

    def _cancel(self, job: PipelineResult) -> None:
        outcome: Future = Future()
        threading.Thread(target=_call, args=(job.cancel, outcome), daemon=True).start()
        try:
            outcome.result(_CANCEL_SECONDS)
        except Exception as error:
            message = "%s did not confirm that its job is cancelled (%s); end it there"
            log.warning(message, self._runner, type(error).__name__)

    def _explain(self, error: Exception) -> str:
        """One line from a runner's failure, which may hold a worker's inside pages of traces."""
        if ours := _OUR_ERROR.search(str(error)):
            return ours[1]
        cause = str(error).strip().rpartition("\n")[2]
        return f"{self._runner} failed with {type(error).__name__}: {cause}; see its own log"


def _call(function: Callable[[], object], outcome: Future) -> None:
    try:
        outcome.set_result(function())
    except BaseException as error:
        outcome.set_exception(error)


def _flags_for_workers(runner: str, workers: int | None) -> list[str]:
    """What `--workers` is to a runner. Without it, each has its own default."""
    if workers is None:
        return []
    return [f"--max_num_workers={workers}" if _is_dataflow(runner) else f"--parallelism={workers}"]


def _is_dataflow(runner: str) -> bool:
    return "dataflow" in runner.lower()


def check_runner(runner: str) -> None:
    """Refuse a runner that cannot be used, before any work."""
    if "dask" in runner.lower():
        raise UsageError(
            "DaskRunner drops parts of a pipeline in silence; use DirectRunner or --ray-address"
        )
    if _is_dataflow(runner):
        try:
            import_module("apache_beam.runners.dataflow.internal.apiclient")
        except ImportError as error:
            raise UsageError(
                f"--runner {runner} needs `pip install 'apache-beam[gcp]'`. Give its labels "
                "as --label, since --labels is structsum's own"
            ) from error
    try:
        create_runner(runner)
    except (ValueError, ImportError, AttributeError) as error:
        raise UsageError(f"cannot use --runner {runner}: {error}") from error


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
