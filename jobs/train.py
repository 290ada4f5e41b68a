"""Learn a model from reference summaries. Ray workers search; this process solves the QP."""

import argparse
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from jobs.ray_cluster import add_ray_flags, ray_session
from pipelines.command import (
    DONE,
    PUBLISHED_WITH_PROBLEMS,
    Parser,
    add_budget_flags,
    at_least,
    budget_from,
    run_command,
)
from structsum.corpus.flags import add_input_flags, read_options
from structsum.corpus.options import ReadOptions
from structsum.errors import UsageError
from structsum.storage import files

if TYPE_CHECKING:
    from structsum.learning.shard import Corpus
    from structsum.learning.sources import Skipped, Source

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_train, argv)


def _parser() -> Parser:
    example = "structsum train --features features --output desk.model --sentences 3"
    parser = Parser("train", __doc__, example)
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--features", nargs="+", action="extend", metavar="DIR", help="written by featurize")
    source("--input", nargs="+", action="extend", metavar="PATH", help="a corpus to featurize")
    flag = parser.add_argument
    flag("--output", required=True, metavar="MODEL", help="the model file to write")
    flag("--method", default="structsum", help="a name with settings, such as lr:features=rich")
    flag("--labels", choices=("extract", "summaries"), help="default: extract, if there are any")
    flag("--validation", metavar="PATH", help="a corpus or features to hold out; default: a tenth")
    flag("--seed", type=at_least(0), default=0, metavar="N", help="of the samples (default: 0)")
    flag("--resume", action="store_true", help="go on from MODEL.checkpoint, if there is one")
    add_budget_flags(parser)
    add_ray_flags(parser)
    add_input_flags(parser)
    return parser


def _train(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    from structsum.learning.checkpoint import Checkpoint
    from structsum.learning.recipe import Recipe
    from structsum.learning.training import train_corpus
    from structsum.methods import parse_method
    from structsum.reports.model_text import held_out_lines

    recipe = Recipe(parse_method(args.method), budget_from(args), args.labels, args.seed)
    method, options = recipe.method, read_options(args)
    if not method.kind.structural and (args.resume or args.ray_address):
        raise UsageError(f"{method.name} fits in one process: leave out --resume and --ray-address")
    _check_output(args.output)
    if args.features:
        source = _stored(args.features, method.families)
    else:
        source = _raw(args.input, options, method.families, args.workers or 1)
    skipped: list[Skipped] = []
    validation = args.validation and _local(
        _either(args.validation, options, method.families), skipped
    )
    checkpoint = Checkpoint(f"{args.output}.checkpoint", args.resume)
    with _corpus(source, args, method.kind.structural, skipped) as corpus:
        _report(skipped)
        model = train_corpus(corpus, recipe, validation, checkpoint)
    model.save(args.output)
    checkpoint.remove()
    print(*held_out_lines(model.record), f"model {model.model_id}: {args.output}", sep="\n")
    return PUBLISHED_WITH_PROBLEMS if any(each.damage for each in skipped) else DONE


def _check_output(path: str) -> None:
    """Fail now rather than after hours of training."""
    if path.endswith("/") or files.is_folder(path):
        raise UsageError(f"--output {path!r} is a folder; name the model file to write")
    files.write_bytes(f"{path}.probe", b"")
    files.remove(f"{path}.probe")


def _stored(folders: Sequence[str], families: tuple[str, ...]) -> "Source":
    from structsum.features.folder import read_feature_manifest
    from structsum.learning.sources import StoredFeatures
    from structsum.storage.manifest import path_in

    manifests = {folder: read_feature_manifest(folder, families) for folder in folders}
    inputs = [
        os.path.basename(each.path) for manifest in manifests.values() for each in manifest.inputs
    ]
    _warn_of_mixing(inputs)
    shards = [
        path_in(f, name) for f, manifest in manifests.items() for name in manifest.files["features"]
    ]
    return StoredFeatures([file.path for file in files.list_files(shards)], families)


def _raw(
    paths: Sequence[str], options: ReadOptions, families: tuple[str, ...], workers: int
) -> "Source":
    from structsum.corpus.splits import plan_splits
    from structsum.learning.sources import RawCorpus

    found = files.list_files(paths)
    _warn_of_mixing([file.name for file in found])
    return RawCorpus(plan_splits(found, options, workers), options, families)


def _either(path: str, options: ReadOptions, families: tuple[str, ...]) -> "Source":
    from structsum.storage.manifest import find_manifest

    is_stored = files.is_folder(path) and find_manifest(path)
    return _stored([path], families) if is_stored else _raw([path], options, families, 1)


def _warn_of_mixing(names: Sequence[str]) -> None:
    from structsum.corpus.survey import mixed_parts_warning

    if warning := mixed_parts_warning(names):
        log.warning("%s", warning)


def _local(source: "Source", skipped: "list[Skipped]") -> "Corpus":
    from structsum.learning.shard import LocalCorpus
    from structsum.learning.sources import Skipped

    skipped.append(Skipped())
    return LocalCorpus(source.batches(0, 1, skipped[-1].add))


@contextmanager
def _corpus(
    source: "Source", args: argparse.Namespace, on_ray: bool, skipped: "list[Skipped]"
) -> Iterator["Corpus"]:
    if not on_ray:
        yield _local(source, skipped)
        return
    with ray_session(args.ray_address, args.workers) as workers:
        from jobs.ray_corpus import RayCorpus  # only now: Ray reads its settings when imported

        log.info("loading the corpus into %d Ray workers", workers)
        with closing(RayCorpus(source, workers)) as corpus:
            skipped += corpus.skipped()
            yield corpus


def _report(skipped: "Sequence[Skipped]") -> None:
    for each in skipped:
        for reject in each.damage:
            log.warning("damaged file %s", reject)
        if each.rows:
            log.warning(
                "%d rows cannot be read and are left out; the first is %s", each.rows, each.first
            )


if __name__ == "__main__":
    sys.exit(main())
