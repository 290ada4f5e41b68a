"""Summarize a corpus with a model, and report how good the summaries are."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from pipelines.chunks import Chunk, Needs, Source
from pipelines.corpus_source import CorpusSource
from pipelines.feature_source import FeatureSource
from pipelines.job import Job, run_once
from pipelines.records import OUTPUT_FORMATS, RecordFormat
from pipelines.runner import add_runner_flags, runner_from
from pipelines.shards import Block
from pipelines.shared_model import SharedModel
from structsum.cli.command import run_command
from structsum.cli.flags import Parser, add_budget_flags, add_rouge_flags, at_least, budget_from
from structsum.cli.input_flags import SEVERAL, add_input_flags, read_options
from structsum.corpus.options import ReadOptions
from structsum.evaluation.rouge import signature
from structsum.evaluation.run_scores import Scoring
from structsum.learning.corpus_stats import LABELS
from structsum.model.summarizing import summarize_batch
from structsum.selection.budget import GOLD
from structsum.storage.listing import list_files


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_predict, argv)


def _predict(argv: Sequence[str]) -> int:
    prediction = Prediction(argv)
    args, options, needs = prediction.args, prediction.options, prediction.needs
    source: Source
    if args.features is not None:
        source = FeatureSource(args.features, options.keep_fields, needs)
    else:
        source = CorpusSource(list_files(args.input), options, needs)
    return run_once(prediction.job(source), args.output, args.overwrite)


class Prediction:
    """All that predict's flags ask for, checked. A night applies it to each date's input."""

    def __init__(self, argv: Sequence[str]) -> None:
        parser = predict_parser()
        args, beam_flags = parser.parse_known_args(argv)
        self.args = args
        self.options = read_options(args)
        self._runner = runner_from(args, beam_flags, "predict")
        if args.features and replace(self.options, keep_fields=()) != ReadOptions():
            parser.error("--features are read already; give the input flags to featurize")
        budget = budget_from(args)

        self._model = SharedModel.open(args.model)
        model = self._model.get()
        budget = budget or model.budget
        preferred = tuple(sorted(LABELS, key=lambda labels: labels != model.labels))
        labels = (args.labels,) if args.labels else preferred
        self._scoring = Scoring(budget, labels, args.stem, args.split_summaries, args.samples)
        self.needs = Needs(model.families, extract=budget == GOLD)

    def job(self, source: Source) -> Job:
        args = self.args
        records = RecordFormat(args.output_format, args.explain, source.kept_fields)
        return Job(
            source=source,
            step=Summarize(self._model, self._scoring, records),
            kind="summaries",
            step_settings={
                "command": "predict",
                "model_id": self._model.model_id,
                "method": self._model.get().method,
                "budget": asdict(self._scoring.budget),
                "labels": args.labels,
                "rouge": signature(args.stem, args.split_summaries),
                "output_format": args.output_format,
                "explain": args.explain,
                "samples": args.samples,
            },
            runner=self._runner,
        )


@dataclass(frozen=True)
class Summarize:
    """The pipeline's step: a Chunk in, its summary records and their tally out."""

    model: SharedModel
    scoring: Scoring
    records: RecordFormat

    def __call__(self, chunk: Chunk, run_id: str) -> Block:
        task, documents, batch = chunk
        summaries = summarize_batch(
            self.model.get().parts, documents, batch, self.scoring.budget, self.records.explained
        )
        totals, rouge = self.scoring.assess(documents, batch, summaries)
        records = [
            {
                "id": document.id,
                **summary.to_dict(),
                "source": document.source,
                "model_id": self.model.model_id,
                "run_id": run_id,
                **{name: document.kept[name] for name in self.records.kept_fields},
            }
            for document, summary in zip(documents, summaries, strict=True)
        ]
        for row, scores in rouge.items():
            records[row]["rouge"] = scores
        return Block(task, self.records.encode(records), totals)


def predict_parser() -> Parser:
    example = "structsum predict --input articles/ --model news --output out --sentences 3"
    parser = Parser("predict", __doc__, example)
    one_of = parser.add_mutually_exclusive_group(required=True).add_argument
    one_of("--input", metavar="PATH", help="files, folders, globs, URLs", **SEVERAL)
    one_of("--features", metavar="DIR", help="a folder that featurize wrote")
    flag = parser.add_argument
    flag("--model", required=True, help="a model file, or news, science, lead, lsa, hits, random")
    flag("--output", required=True, metavar="DIR", help="the folder to write")
    flag("--output-format", choices=OUTPUT_FORMATS, default="jsonl", help="default: jsonl")
    flag("--explain", action="store_true", help="add why each sentence was chosen")
    flag(
        "--samples",
        type=at_least(0),
        default=5,
        metavar="N",
        help="documents to show in report.html (default: 5)",
    )
    flag(
        "--labels",
        choices=LABELS,
        help="what to score against (default: what the model learned from, else extract)",
    )
    flag("--overwrite", action="store_true", help="replace another run's result")
    add_budget_flags(parser)
    add_rouge_flags(parser)
    add_input_flags(parser)
    add_runner_flags(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
