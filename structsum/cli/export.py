"""Write the summaries in an output folder as a spreadsheet, one row each."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

from structsum.cli.command import DONE, run_command
from structsum.cli.flags import Parser
from structsum.cli.progress import counted
from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.reports.sheets import to_csv, to_xlsx
from structsum.reports.summary_sheet import summary_sheet
from structsum.storage.files import absolute, write_bytes
from structsum.storage.manifest import path_in, read_manifest

_WRITERS = {".xlsx": to_xlsx, ".csv": to_csv}

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_export, argv)


def _export(argv: Sequence[str]) -> int:
    parser = Parser("export", __doc__, "structsum export out summaries.xlsx")
    parser.add_argument("folder", metavar="DIR", help="a folder that predict wrote")
    parser.add_argument("file", metavar="FILE", help="the .xlsx or .csv file to write")
    args = parser.parse_args(argv)
    if not (write := _WRITERS.get(os.path.splitext(args.file)[1].lower())):
        parser.error(f"FILE must end in {' or '.join(_WRITERS)}")
    manifest = read_manifest(args.folder)
    if os.path.realpath(absolute(args.file)) in {os.path.realpath(i.path) for i in manifest.inputs}:
        raise UsageError(f"{args.file} is an input of that run; name another file")
    sheet = summary_sheet(args.folder, manifest)
    rows = counted(sheet.rows, "summaries", sheet.row_count)
    write_bytes(args.file, write(replace(sheet, rows=rows)))
    if rejected := manifest.counts.rejected:
        rejects = path_in(args.folder, "rejects")
        log.warning("the sheet lacks the run's %d rejected; each is in %s", rejected, rejects)
    for path in dict.fromkeys(manifest.damaged_files):
        log.warning("the sheet lacks part or all of %s, which was not read whole", printable(path))
    print(printable(f"{sheet.row_count:,} summaries: {args.file}"))
    return DONE
