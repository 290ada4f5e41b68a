"""Learn a model from reference summaries. Ray workers search; this process solves the QP."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial

from pipelines.config import JobConfig, Paths, config_from
from pipelines.ray_cluster import add_ray_flags, ray_session
from structsum.api import recipe_for
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import Parser, add_budget_flags, add_language_flag, at_least
from structsum.cli.input_flags import SEVERAL, add_input_flags
from structsum.cli.progress import heartbeat
from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.corpus.options import ReadOptions
from structsum.features.folder import language_of
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.corpus_stats import LABELS
from structsum.learning.method import StructuralMethod
from structsum.learning.recipe import Recipe
from structsum.learning.shard import Corpus, LocalCorpus
from structsum.learning.sources import RawCorpus, Skipped, StoredFeatures, TrainingSource, source_at
from structsum.learning.training import train_corpus
from structsum.methods import DEFAULT_METHOD, parse_method
from structsum.model.model import Model
from structsum.reports.model_text import held_out_lines
from structsum.selection.budget import Budget
from structsum.storage import files
from structsum.storage.archive import could_be_archive
from structsum.storage.files import AnyPath
from structsum.storage.listing import as_paths, list_files
from structsum.storage.manifest import read_manifest
from structsum.text.languages import checked_language

__all__ = ["TrainConfig", "TrainResult", "main", "train"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TrainConfig(JobConfig):
    """What to learn from, how, and where. It also takes the options of `structsum.read`.

    Give `input` or `features`, and one budget or none for the references' own length.

    Args:
        input: A corpus to featurize: files, folders, globs or URLs.
        features: Folders that featurize wrote.
        output: The model file to write.
        method: A method's name with any settings, such as `"lr:features=rich"`.
        labels: The references to learn from: `"extract"` or `"summaries"`.
        validation: A corpus or a folder of features to hold out.
        init: A model of the default method to fine-tune: a built-in name, a path or a URL.
        language: The ISO 639-1 code of the language whose stems and stop words to use. Default:
            that of `features`, or else of `init`.
        sentences: At most this many sentences a summary, or `"auto"` or `"gold"`.
        words: At most this many words.
        characters: At most this many code points.
        ratio: At most this share of each document's words.
        seed: The seed of the samples.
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
    labels: str | None = None
    validation: AnyPath | None = None
    init: AnyPath | None = None
    language: str | None = None
    sentences: int | str | None = None
    words: int | None = None
    characters: int | None = None
    ratio: float | None = None
    seed: int = 0
    resume: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        method = Recipe(parse_method(self.method), self.budget, self.labels, self.seed).method
        checked_language(self.language)
        if bool(self.input) == bool(self.features):
            raise UsageError("give one of input and features")
        if not isinstance(method, StructuralMethod) and (self.resume or self.ray_address):
            raise UsageError(
                f"{method.name} fits in one process: leave out --resume and --ray-address"
            )
        if self.features and not self.validation:
            _refuse_input_flags(self)

    @property
    def budget(self) -> Budget | None:
        return Budget.of(self.sentences, self.words, self.characters, self.ratio)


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
        language = language_of(read_manifest(as_paths(config.features)[0]))
    recipe = recipe_for(
        config.method, config.budget, config.labels, config.seed, config.init, language
    )
    options, output = config.read_options, os.fspath(config.output)
    _check_output(output)
    source_for = _source(config, recipe)
    skipped, validation = Skipped(), None
    if config.validation:
        held_out = source_at(os.fspath(config.validation), options, recipe)
        if config.features and isinstance(held_out, StoredFeatures):
            _refuse_input_flags(config)
        validation = LocalCorpus(held_out.batches(0, 1, skipped.add))
    checkpoint = Checkpoint(f"{output}.checkpoint", config.resume)
    with ExitStack() as stack:
        corpus: Corpus
        if isinstance(recipe.method, StructuralMethod):
            corpus = stack.enter_context(_on_ray(source_for, config, skipped))
        else:
            corpus = LocalCorpus(source_for(1).batches(0, 1, skipped.add))
        skipped.warn()
        model = train_corpus(corpus, recipe, validation, checkpoint)
    model.save(output)
    checkpoint.remove()
    return TrainResult(model, sorted(reject.file for reject in skipped.damage))


def _refuse_input_flags(config: TrainConfig) -> None:
    """With no corpus to read they would do nothing, and a `--where` would pass for applied."""
    if config.read_options != ReadOptions():
        raise UsageError("--features are read already; give the input flags to featurize")


def _source(config: TrainConfig, recipe: Recipe) -> Callable[[int], TrainingSource]:
    """The source for a number of workers, which only Ray knows. A wrong path fails before that."""
    if config.features:
        stored = StoredFeatures.in_folders(as_paths(config.features), recipe)
        return lambda _: stored
    list_files(config.input)
    return partial(RawCorpus.at, as_paths(config.input), config.read_options, recipe)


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


@contextmanager
def _on_ray(
    source_for: Callable[[int], TrainingSource], config: TrainConfig, skipped: Skipped
) -> Iterator[Corpus]:
    with ray_session(config.ray_address, config.workers) as count:
        from jobs.ray_corpus import RayCorpus  # only now: Ray reads its settings when imported

        log.info("loading the corpus into %d Ray workers", count)
        with closing(RayCorpus(source_for(count), count)) as corpus:
            skipped_by_workers = corpus.skipped()
            _import_solvers()
            for by_one_worker in skipped_by_workers:
                skipped.merge(by_one_worker)
            yield corpus


def _import_solvers() -> None:
    """They take seconds, which the coordinator has to spare while the workers load."""
    import cvxpy  # noqa: F401
    import sklearn.neural_network  # noqa: F401


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_command, argv)


def _command(argv: Sequence[str]) -> int:
    config = config_from(TrainConfig, _parser().parse_args(argv))
    with heartbeat():
        result = train(config)
    print(*map(printable, held_out_lines(result.model.record)), sep="\n")
    print(printable(f"model {result.model.model_id}: {config.output}"))
    return PUBLISHED_WITH_PROBLEMS if result.damaged_files else DONE


def _parser() -> Parser:
    example = "structsum train --features features --output desk.model --sentences 3"
    parser = Parser("train", __doc__, example)
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--features", metavar="DIR", help="written by featurize", **SEVERAL)
    source("--input", metavar="PATH", help="a corpus to featurize", **SEVERAL)
    flag = parser.add_argument
    flag("--output", required=True, metavar="MODEL", help="the model file to write")
    flag("--method", help="a name with settings, such as lr:features=rich")
    flag("--labels", choices=LABELS, help="default: extract, if there are any")
    flag("--validation", metavar="PATH", help="a corpus or features to hold out; default: a tenth")
    flag("--init", metavar="MODEL", help="fine-tune this model: a file, or a bundled one")
    flag("--seed", type=at_least(0), metavar="N", help="of the samples (default: 0)")
    flag("--resume", action="store_true", help="go on from MODEL.checkpoint, if there is one")
    add_language_flag(parser, "that of --features or --init")
    add_budget_flags(parser)
    add_ray_flags(parser)
    add_input_flags(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
