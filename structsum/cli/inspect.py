"""Describe a model (what it learned and how its training went) or an output folder."""

import json
from collections.abc import Iterator, Sequence

from structsum.cli.command import DONE, run_command
from structsum.cli.flags import Parser
from structsum.core.printable import printable
from structsum.storage import files
from structsum.storage.manifest import read_manifest


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_inspect, argv)


def _inspect(argv: Sequence[str]) -> int:
    parser = Parser("inspect", __doc__, "structsum inspect news")
    parser.add_argument("target", metavar="MODEL|DIR")
    target = parser.parse_args(argv).target
    from structsum.api import BUILT_IN, load
    from structsum.reports.model_text import model_lines

    is_folder = target not in BUILT_IN and files.is_folder(target)
    for line in _folder_lines(target) if is_folder else model_lines(load(target)):
        print(printable(line))
    return DONE


def _folder_lines(folder: str) -> Iterator[str]:
    from structsum.reports.run import score_table
    from structsum.runs.report import read_report

    manifest, report = read_manifest(folder), read_report(folder)
    counts, size = manifest.counts, sum(each.size for each in manifest.inputs)
    shards = (f"{len(names)} of {kind}" for kind, names in manifest.files.items())
    yield f"run       {manifest.run_id}, finished {manifest.finished_at}"
    yield f"inputs    {len(manifest.inputs):,} files, {size:,} bytes"
    yield f"counts    {counts.read} read = {counts.written} written + {counts.rejected} rejected"
    if manifest.groups is not None:
        yield f"groups    {manifest.groups}"
    yield f"files     {', '.join(shards)}"
    for name, value in manifest.settings.items():
        yield f"  {name} = {json.dumps(value, ensure_ascii=False)}"
    yield from (f"warning: {warning}" for warning in report.warnings)
    yield from score_table(report)
