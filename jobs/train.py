"""Learn a model from reference summaries. Ray workers search; this process solves the QP."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from jobs.ray_cluster import add_ray_flags, ray_session
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS, run_command
from structsum.cli.flags import Parser, add_budget_flags, at_least, budget_from
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.corpus.options import ReadOptions
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.corpus_stats import LABELS
from structsum.learning.method import StructuralMethod
from structsum.learning.recipe import Recipe
from structsum.learning.shard import Corpus, LocalCorpus
from structsum.learning.sources import RawCorpus, Skipped, StoredFeatures, TrainingSource, source_at
from structsum.learning.training import train_corpus
from structsum.methods import DEFAULT_METHOD, parse_method
from structsum.reports.model_text import held_out_lines
from structsum.storage import files
from structsum.storage.archive import could_be_archive

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_train, argv)


def _parser() -> Parser:
    example = "structsum train --features features --output desk.model --sentences 3"
    parser = Parser("train", __doc__, example)
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--features", metavar="DIR", help="written by featurize", **SEVERAL)
    source("--input", metavar="PATH", help="a corpus to featurize", **SEVERAL)
    flag = parser.add_argument
    flag("--output", required=True, metavar="MODEL", help="the model file to write")
    flag("--method", default=DEFAULT_METHOD, help="a name with settings, such as lr:features=rich")
    flag("--labels", choices=LABELS, help="default: extract, if there are any")
    flag("--validation", metavar="PATH", help="a corpus or features to hold out; default: a tenth")
    flag("--seed", type=at_least(0), default=0, metavar="N", help="of the samples (default: 0)")
    flag("--resume", action="store_true", help="go on from MODEL.checkpoint, if there is one")
    add_budget_flags(parser)
    add_ray_flags(parser)
    add_input_flags(parser)
    return parser


def _train(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    recipe = Recipe(parse_method(args.method), budget_from(args), args.labels, args.seed)
    method, options = recipe.method, read_options(args)
    if not isinstance(method, StructuralMethod) and (args.resume or args.ray_address):
        raise UsageError(f"{method.name} fits in one process: leave out --resume and --ray-address")
    if args.features and not args.validation and options != ReadOptions():
        raise UsageError("--features are read already; give the input flags to featurize")
    _check_output(args.output)
    source: TrainingSource
    if args.features:
        source = StoredFeatures.in_folders(args.features, method.families)
    else:
        source = RawCorpus.at(args.input, options, method.families, args.workers or 1)
    skipped, validation = Skipped(), None
    if args.validation:
        held_out = source_at(args.validation, options, method.families)
        validation = LocalCorpus(held_out.batches(0, 1, skipped.add))
    checkpoint = Checkpoint(f"{args.output}.checkpoint", args.resume)
    with ExitStack() as stack:
        corpus: Corpus
        if isinstance(method, StructuralMethod):
            corpus = stack.enter_context(_on_ray(source, args.ray_address, args.workers, skipped))
        else:
            corpus = LocalCorpus(source.batches(0, 1, skipped.add))
        skipped.warn()
        model = train_corpus(corpus, recipe, validation, checkpoint)
    model.save(args.output)
    checkpoint.remove()
    print(*held_out_lines(model.record), sep="\n")
    print(printable(f"model {model.model_id}: {args.output}"))
    return PUBLISHED_WITH_PROBLEMS if skipped.damage else DONE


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
    source: TrainingSource, address: str | None, workers: int | None, skipped: Skipped
) -> Iterator[Corpus]:
    with ray_session(address, workers) as count:
        from jobs.ray_corpus import RayCorpus  # only now: Ray reads its settings when imported

        log.info("loading the corpus into %d Ray workers", count)
        with closing(RayCorpus(source, count)) as corpus:
            for by_one_worker in corpus.skipped():
                skipped.merge(by_one_worker)
            yield corpus


if __name__ == "__main__":
    sys.exit(main())
