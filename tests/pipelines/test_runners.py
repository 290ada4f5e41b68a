"""What reaches a runner other than the local one. Real servers are in tests/integration."""

import os
import signal
import sys
import threading

import pytest
from apache_beam.options.pipeline_options import FlinkRunnerOptions, WorkerOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineResult, PipelineRunner

from pipelines import predict
from tests.support.runs import flags, rows_in

DATAFLOW_CLIENT = "apache_beam.runners.dataflow.internal.apiclient"


@pytest.fixture
def run_on(corpus, out, monkeypatch):
    """Runs predict on a runner class, which Beam finds by its module and name."""
    module = type(sys)("some_runners")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def run(runner, *more, name="OtherRunner"):
        setattr(module, name, runner)
        arguments = flags(input=corpus, output=out, model="lead", runner=f"some_runners.{name}")
        return predict.main([*arguments, *more])

    return run


@pytest.mark.parametrize(
    ("name", "given", "received"),
    [
        ("FlinkLike", [], (-1, None)),
        ("FlinkLike", ["--workers=32"], (32, None)),
        ("FlinkLike", ["--workers=32", "--parallelism=8"], (8, None)),
        ("DataflowLike", ["--workers=32"], (-1, 32)),
    ],
)
def test_workers_reach_the_runner(run_on, out, monkeypatch, name, given, received):
    monkeypatch.setitem(sys.modules, DATAFLOW_CLIENT, sys)  # as if it were installed
    seen = []

    class Recording(FnApiRunner):
        def run_pipeline(self, pipeline, options):
            of_flink, of_dataflow = map(options.view_as, (FlinkRunnerOptions, WorkerOptions))
            seen.append((of_flink.parallelism, of_dataflow.max_num_workers))
            return super().run_pipeline(pipeline, options)

    assert run_on(Recording, *given, name=name) == 0
    assert (seen, len(rows_in(out))) == ([received], 30)


def test_a_runners_worker_of_another_version_is_refused(run_on, out, monkeypatch, capsys):
    monkeypatch.setattr("pipelines.tasks.__version__", "0.0.1")
    assert run_on(FnApiRunner) == 1
    assert "a worker has structsum 0.0.1, and the command" in capsys.readouterr().err
    assert not rows_in(out)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("is_submitted", [True, False])
def test_a_signal_cancels_the_runners_job(run_on, stop, is_submitted):
    cancelled = threading.Event()

    class Job(PipelineResult):
        def wait_until_finish(self, duration=None):
            if is_submitted:
                threading.Timer(0.2, os.kill, (os.getpid(), stop)).start()
            cancelled.wait(60)

        def cancel(self):
            cancelled.set()

    class Endless(PipelineRunner):
        def run_pipeline(self, pipeline, options):
            if not is_submitted:
                signal.raise_signal(stop)
            return Job("RUNNING")

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        status = run_on(Endless)
    except SystemExit as stopped:
        status = stopped.code
    finally:
        signal.signal(signal.SIGINT, before)
    assert (status, cancelled.is_set()) == (128 + stop, True)


def test_a_submission_that_hangs_does_not_hold_a_signal_for_ever(run_on, monkeypatch, capsys):
    monkeypatch.setattr("pipelines.executors.beam._SUBMIT_SECONDS", 0.01)

    class Hanging(PipelineRunner):
        def run_pipeline(self, pipeline, options):
            signal.raise_signal(signal.SIGTERM)
            threading.Event().wait(60)

    with pytest.raises(SystemExit, match="143"):
        run_on(Hanging)
    assert "had not confirmed the job" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "apache-beam[gcp]"), (["--labels", "team=news"], "give Dataflow's as --label;")],
)
def test_dataflow_is_told_what_it_needs(run_on, out, monkeypatch, capsys, given, message):
    monkeypatch.setitem(sys.modules, DATAFLOW_CLIENT, None)  # as if it were not installed
    assert run_on(FnApiRunner, *given, name="DataflowRunner") == 2
    assert message in capsys.readouterr().err
    assert not out.exists()
