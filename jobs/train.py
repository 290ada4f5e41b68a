"""Learn a model from reference summaries. Ray workers search; this process solves the QP."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

from jobs.training_data import TrainingData, corpus_sources, feature_sources
from pipelines.config import BudgetConfig, JobConfig, Paths
from pipelines.feature_folder import FeatureFolder
from pipelines.flags import config_from, parser_for
from pipelines.ray_cluster import ray_session
from pipelines.sources import Source
from structsum.api import training_config
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import Parser
from structsum.cli.progress import heartbeat
from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.corpus.conditions import PassedOver
from structsum.corpus.options import ReadOptions
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.config import TrainingConfig
from structsum.learning.method import StructuralMethod
from structsum.learning.shard import Corpus, LocalCorpus
from structsum.learning.training import train_corpus
from structsum.methods import DEFAULT_METHOD, parse_method
from structsum.model.model import Model
from structsum.reports.model_text import held_out_lines
from structsum.runs.rejects import RejectCounts
from structsum.storage import files
from structsum.storage.archive import could_be_archive
from structsum.storage.files import AnyPath
from structsum.storage.listing import as_paths
from structsum.storage.manifest import find_manifest
from structsum.text.languages import checked_language

__all__ = ["TrainConfig", "TrainResult", "main", "train"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TrainConfig(JobConfig, BudgetConfig):
    """What to learn from, how, and where. It also takes the options of `structsum.read`.

    Give `input` or `features`, and one budget or none for the references' own length.

    Args:
        input: A corpus to featurize: files, folders, globs or URLs.
        features: Folders that featurize wrote.
        output: The model file to write.
        method: A method's name with any settings, such as `"lr:features=rich"`.
        labels: The references to learn from: `"extract"` or `"summaries"`. Default: extracts,
            if there are any.
        validation: A corpus or a folder of features to hold out. Default: a tenth.
        init: A model of the default method to fine-tune: a built-in name, a path or a URL.
        language: The ISO 639-1 code of the language whose stems and stop words to use. Default:
            that of `features`, or else of `init`.
        sentences: At most this many sentences a summary, or `"auto"` or `"gold"`.
        words: At most this many words.
        characters: At most this many code points.
        ratio: At most this fraction of each document's words.
        seed: The seed of the samples. Default: 0.
        resume: Whether to go on from the checkpoint beside `output`, if there is one.
        workers: How many Ray workers to start. Default: one for each free CPU.
        ray_address: A Ray cluster, as `HOST:PORT` or `auto`. Default: `RAY_ADDRESS`, or else a
            private one on this machine.

    Raises:
        StructsumError: A value has the wrong type or range, or two do not go together.

    Example:
        >>> TrainConfig(features="features", output="desk.model", sentences=3).method
        'structsum'
    """

    features: Paths = ()
    method: str = DEFAULT_METHOD
    labels: Literal["extract", "summaries"] | None = None
    validation: AnyPath | None = None
    init: AnyPath | None = None
    language: str | None = None
    seed: int = 0
    resume: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        method = TrainingConfig(
            parse_method(self.method), self.budget, self.labels, self.seed
        ).method
        checked_language(self.language)
        if bool(self.input) == bool(self.features):
            raise UsageError("give one of input and features")
        if not isinstance(method, StructuralMethod) and (self.resume or self.ray_address):
            raise UsageError(
                f"{method.name} fits in one process: leave out --resume and --ray-address"
            )
        if self.features and not self.validation:
            _refuse_input_flags(self)


@dataclass(frozen=True)
class TrainResult:
    """What `train` made.

    Attributes:
        model: The model, as it was saved.
        damaged_files: The input files that could be read only in part, or not at all.
    """

    model: Model
    damaged_files: list[str]


def train(config: TrainConfig) -> TrainResult:
    """Learn a model from a corpus of any size, and save it.

    Args:
        config: What to learn from, how, and where.

    Returns:
        The model, and the damaged files that it did without.

    Raises:
        StructsumError: Training failed. An earlier model at `output` is still there.

    Example:
        >>> with open("train.csv", "w") as file:
        ...     print("text,summary", file=file)
        ...     for day in range(12):
        ...         print(f"It was day {day}. The river rose.,The river rose.", file=file)
        >>> train(TrainConfig(input="train.csv", output="desk.model", method="nb")).model.method
        'nb'
    """
    language = config.language
    if language is None and config.features:
        language = FeatureFolder.at(as_paths(config.features)[0]).settings.language
    training = training_config(
        config.method, config.budget, config.labels, config.seed, config.init, language
    )
    output = os.fspath(config.output)
    _check_output(output)
    if config.features:
        sources = feature_sources(as_paths(config.features), training)
    else:
        sources = corpus_sources(as_paths(config.input), config.read_options, training)
    held_out = _validation_sources(config, training)
    counts = [source.earlier_damage for source in (*sources, *held_out)]
    validation = _in_this_process(held_out, counts) if held_out else None
    checkpoint = Checkpoint(f"{output}.checkpoint", config.resume)
    with ExitStack() as stack:
        if isinstance(training.method, StructuralMethod):
            corpus = stack.enter_context(_on_ray(sources, config, counts))
        else:
            corpus = _in_this_process(sources, counts)
        rejects = sum(counts, RejectCounts())
        _log_rejects(rejects)
        model = train_corpus(corpus, training, validation, checkpoint)
    model.save(output)
    checkpoint.remove()
    return TrainResult(model, rejects.damaged_files)


def _refuse_input_flags(config: TrainConfig) -> None:
    """With no corpus to read they would do nothing, and a `--where` would pass for applied."""
    if config.read_options != ReadOptions():
        raise UsageError("--features are read already; give the input flags to featurize")


def _validation_sources(config: TrainConfig, training: TrainingConfig) -> list[Source]:
    """A folder of features if it has a manifest, and otherwise a corpus."""
    if not config.validation:
        return []
    path = os.fspath(config.validation)
    if not (files.is_folder(path) and find_manifest(path)):
        return corpus_sources([path], config.read_options, training)
    if config.features:
        _refuse_input_flags(config)
    return feature_sources([path], training)


def _log_rejects(rejects: RejectCounts) -> None:
    if rejects.passed_over:
        log.info("%s", PassedOver(rejects.passed_over))
    for warning in (*rejects.damage_warnings(), *rejects.row_warnings()):
        log.warning("%s", warning)


def _check_output(path: str) -> None:
    """Fail now rather than after hours of training."""
    if path.endswith("/") or files.is_folder(path):
        raise UsageError(f"--output {path!r} is a folder; name the model file to write")
    if files.exists(path):
        with files.open_file(path) as file:
            if not could_be_archive(file):
                raise UsageError(f"--output {path!r} is a file but no model; name another")
    files.write_bytes(f"{path}.checkpoint-probe", b"")
    files.remove(f"{path}.checkpoint-probe")


def _in_this_process(sources: Sequence[Source], counts: list[RejectCounts]) -> Corpus:
    return LocalCorpus(TrainingData.plan(sources, workers=1).batches(0, counts.append))


@contextmanager
def _on_ray(
    sources: Sequence[Source], config: TrainConfig, counts: list[RejectCounts]
) -> Iterator[Corpus]:
    with ray_session(config.ray_address, config.workers) as count:
        from jobs.ray_corpus import RayCorpus  # only now: Ray reads its settings when imported

        log.info("loading the corpus into %d Ray workers", count)
        with closing(RayCorpus(TrainingData.plan(sources, count))) as corpus:
            by_worker = corpus.rejects()
            _import_solvers()
            counts.extend(by_worker)
            yield corpus


def _import_solvers() -> None:
    """They take seconds, which the coordinator has to spare while the workers load."""
    import cvxpy  # noqa: F401
    import sklearn.neural_network  # noqa: F401


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    example = "structsum train --features features --output desk.model --sentences 3"
    parser = parser_for(TrainConfig, Parser("train", __doc__, example))
    config = config_from(TrainConfig, parser.parse_args(argv))
    with heartbeat():
        result = train(config)
    print(*map(printable, held_out_lines(result.model.record)), sep="\n")
    print(printable(f"model {result.model.model_id}: {config.output}"))
    return PUBLISHED_WITH_PROBLEMS if result.damaged_files else DONE


if __name__ == "__main__":
    sys.exit(main())
