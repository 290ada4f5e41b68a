"""Score summaries against references with ROUGE.

Records with `id` and `summary` are paired by id. Plain lines are paired by position.
"""

import json
import logging
from collections.abc import Sequence
from itertools import compress

import numpy as np

from structsum.cli.command import DONE, run_command
from structsum.cli.flags import Parser, add_language_flag, add_rouge_flags
from structsum.cli.progress import counted
from structsum.core.errors import StructsumError
from structsum.evaluation.evaluator import Evaluator
from structsum.evaluation.rouge import MEASURES, Score
from structsum.evaluation.significance import Estimate, estimate
from structsum.evaluation.summary_files import pair, read_summaries
from structsum.reports.grids import TITLES
from structsum.text.languages import checked_language

FORMAT_VERSION = 1
_AT_ONCE = 4096  # summaries; under a second's work

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_run, argv)


def _parser() -> Parser:
    example = "structsum rouge --candidates ours.txt --references theirs.txt"
    parser = Parser("rouge", __doc__, example)
    flag = parser.add_argument
    flag(
        "--candidates",
        required=True,
        metavar="PATH",
        help="records, plain lines, an output folder of predict, or - for standard input",
    )
    flag("--references", required=True, metavar="PATH", help="records, or plain lines")
    flag("--encoding", default="utf-8", metavar="NAME", help="of both (default: utf-8)")
    flag("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    add_language_flag(parser, "en")
    add_rouge_flags(parser)
    return parser


def _run(argv: Sequence[str]) -> int:
    args = _parser().parse_args(argv)
    language = checked_language(args.language)
    evaluator = Evaluator(stem=args.stem, split_summaries=args.split_summaries, language=language)
    candidates, references = pair(
        read_summaries(args.candidates, args.encoding),
        read_summaries(args.references, args.encoding),
    )
    if not any(references):
        raise StructsumError(f"{args.references} holds no reference; check --references")
    if not all(references):
        log.warning("left out %d summaries whose reference is blank", references.count(()))
    candidates, references = list(compress(candidates, references)), list(filter(None, references))
    texts = [*candidates, *(text for texts in references for text in texts)]
    if unsplit := evaluator.count_unsplit(texts):
        log.warning(
            "%d of %d texts hold several sentences on a line, which ROUGE-Lsum and ROUGE-W take "
            "as one; add --split-summaries to split them",
            unsplit,
            len(texts),
        )
    parts = (slice(start, start + _AT_ONCE) for start in range(0, len(candidates), _AT_ONCE))
    rows = (
        row
        for part in parts
        for row in evaluator.evaluate(candidates[part], references[part]).rouge
    )
    scores = np.array(list(counted(rows, "summaries", len(candidates))))
    show = _as_json if args.json else _as_table
    print(show(scores, evaluator.signature))
    return DONE


def _as_json(scores: np.ndarray, settings: str) -> str:
    means = {
        measure: {
            name: {"mean": value.mean, "low": value.low, "high": value.high}
            for name, value in zip(Score._fields, row, strict=True)
        }
        for measure, row in _estimates(scores).items()
    }
    about = {"format_version": FORMAT_VERSION, "documents": len(scores), "signature": settings}
    return json.dumps(about | {"scores": means}, indent=2)


def _as_table(scores: np.ndarray, settings: str) -> str:
    rows: list[tuple[str, ...]] = [("", "precision", "recall", "F")]
    rows += [(TITLES[name], *map(_percent, row)) for name, row in _estimates(scores).items()]
    lines = ["{:<12}{:>15}{:>15}{:>15}".format(*row) for row in rows]
    return "\n".join([*lines, f"\nsummaries: {len(scores):,}; ± is a 95% interval", settings])


def _estimates(scores: np.ndarray) -> dict[str, list[Estimate]]:
    """From (summaries, MEASURES, 3) scores, by measure: mean precision, recall and F."""
    return {
        measure: [estimate(values) for values in scores[:, column].T]
        for column, measure in enumerate(MEASURES)
    }


def _percent(value: Estimate) -> str:
    margin = "" if value.high is None else f" ± {100 * (value.high - value.mean):.2f}"
    return f"{100 * value.mean:.2f}{margin}"
