"""Plan an experiment on the user's documents: its folds, its tables and its warnings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from structsum.content.document import Document
from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.field_values import NO_VALUE
from structsum.evaluation.evaluator import Evaluator
from structsum.evaluation.groups import group_of
from structsum.experiment import folds
from structsum.experiment.comparisons import Comparisons, System, Table
from structsum.experiment.prepared_corpus import ExperimentSettings, PreparedCorpus
from structsum.methods import parse_method
from structsum.selection.budget import AUTO, DEFAULT_BUDGET, GOLD, Budget
from structsum.selection.selector import NEEDS_EXPECTED_REFERENCE

MOST_GROUP_COLUMNS = 50


@dataclass(frozen=True, kw_only=True)
class Request:
    """The experiment that the user asks for.

    With `test` documents there is one fold. A setting that is None is taken from the corpus.
    """

    documents: Sequence[Document]
    test: Sequence[Document] = ()
    validation: Sequence[Document] = ()
    folds: int = 10
    group_field: str | None = None
    report_by: str | None = None
    methods: Sequence[str] = ()
    tools: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a summary for each tested
    budget: Budget | None = None
    labels: str | None = None
    seed: int = 0
    evaluator: Evaluator = field(default_factory=Evaluator)


@dataclass(frozen=True)
class Plan:
    """An experiment that is ready to run: try each of `methods` on each fold."""

    prepared: PreparedCorpus
    tables: Sequence[Table]
    methods: Sequence[System]  # each once, however many tables show it
    tools: Mapping[str, Sequence[str]]  # other tools' summaries, one a tested document
    groups: Sequence[str]  # each tested document's value of `report_by`, if that was asked for
    warnings: Sequence[str]


def plan_experiment(request: Request) -> Plan:
    """Cut the folds, choose the tables, and featurize the corpus."""
    has_extracts = any(document.extract for document in request.documents)
    labels = request.labels or ("extract" if has_extracts else "summaries")
    budget = request.budget or (GOLD if labels == "extract" else DEFAULT_BUDGET)
    settings = ExperimentSettings(budget, labels, request.seed, request.evaluator)

    # The documents that are tested come first, and those for validation last.
    asked = request.test or request.documents
    tested = _labelled(asked, labels, "test" if request.test else "input")
    training = _labelled(request.documents, labels, "input") if request.test else []
    validation = _labelled(request.validation, labels, "validation")
    documents = [*tested, *training, *validation]
    test_rows, training_rows, validation_rows = np.split(
        np.arange(len(documents)), [len(tested), len(tested) + len(training)]
    )
    if request.test:
        split = [folds.fold_of(training_rows, test_rows, request.seed)]
    else:
        together = _values(tested, request.group_field) or range(len(tested))
        split = folds.cross_validation(together, request.folds, request.seed)

    groups = _values(tested, request.report_by)
    comparisons = Comparisons(
        tools=list(request.tools),
        groups=_distinct(groups, request.report_by),
        has_small=all(len(fold.small) < len(fold.train) for fold in split),
        has_themes=all(document.theme for document in documents),
    )
    tables = comparisons.of_methods(request.methods) if request.methods else comparisons.papers()
    systems = dict.fromkeys(system for table in tables for system in table.systems())
    methods = [system for system in systems if system.name not in request.tools]
    if budget == AUTO:
        _check_auto(methods, labels)
    families = sorted({name for system in methods for name in parse_method(system.name).families})

    prepared = PreparedCorpus.prepare(settings, documents, families, split, validation_rows)
    tools = {
        name: [
            text for text, document in zip(texts, asked, strict=True) if getattr(document, labels)
        ]
        for name, texts in request.tools.items()
    }
    return Plan(prepared, tables, methods, tools, groups, list(_warnings(request, prepared, tools)))


def _check_auto(methods: Sequence[System], labels: str) -> None:
    """Refuse `auto` before any method is trained, if one of them could not keep to it."""
    for system in methods:
        if labels != "summaries" or not parse_method(system.name).spec.expects_reference:
            raise UsageError(f"{system.name} cannot be tried: {NEEDS_EXPECTED_REFERENCE}")


def _labelled(documents: Sequence[Document], labels: str, part: str) -> list[Document]:
    labelled = [document for document in documents if getattr(document, labels)]
    if documents and not labelled:
        flag = "--extract-field" if labels == "extract" else "--summary-field"
        raise StructsumError(
            f"none of the {len(documents):,} {part} documents has {labels}; check --labels, "
            f"name the column with {flag}, or join references with --references"
        )
    return labelled


def _values(documents: Sequence[Document], name: str | None) -> list[str]:
    """Each document's value of a field, as a label. With no field there are none."""
    if name is None:
        return []
    values = [group_of(document, name) for document in documents]
    if all(value == NO_VALUE for value in values):
        raise StructsumError(f"no document has a {name}; check --group-field and --report-by")
    return values


def _distinct(groups: Sequence[str], name: str | None) -> list[str]:
    distinct = sorted(set(groups))
    if len(distinct) > MOST_GROUP_COLUMNS:
        raise StructsumError(
            f"--report-by {name} has {len(distinct):,} values, and each needs columns of its own; "
            f"choose a field with at most {MOST_GROUP_COLUMNS}"
        )
    return distinct


def _warnings(
    request: Request, prepared: PreparedCorpus, tools: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    documents, labels = prepared.documents, prepared.settings.labels
    given = len(request.documents) + len(request.test) + len(request.validation)
    if given > len(documents):
        yield f"{given - len(documents):,} of the documents have no {labels}, and are left out"

    texts = [document.text for document in documents]
    if seen := folds.seen_in_training(texts, prepared.folds, prepared.validation):
        fix = "remove the copies" + ("" if request.test else ", or join them with --group-field")
        yield (
            f"{len(seen):,} of the test documents, such as {documents[seen[0]].id!r:.80}, are "
            f"also among those trained on, which flatters the trained methods; {fix}"
        )

    written = [text for summaries in tools.values() for text in summaries]
    if labels == "summaries":
        written += [text for index in prepared.tested for text in documents[index].summaries]
    if unsplit := request.evaluator.count_unsplit(written):
        yield (
            f"{unsplit:,} references or other tools' summaries hold several sentences on one "
            "line, which skews ROUGE-Lsum, ROUGE-W and redundancy; add --split-summaries"
        )
