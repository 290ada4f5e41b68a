"""Scores by the value of a field: `--report-by`, for `predict`, `compare` and `experiment`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from structsum.corpus.field_values import name_of_value
from structsum.corpus.options import ReadOptions
from structsum.evaluation.significance import Moments
from structsum.evaluation.subjects import Subject

OWN_FIELDS = ("id", "title", "theme")  # a Document has these without being asked to keep them
GROUP_MEASURES = ("rouge1", "rouge2", "words")
MOST_GROUPS = 200  # about as many rows as a page can show
_LONGEST_NAME = 100

Values = Mapping[str, Mapping[str, np.ndarray]]  # by system, then by measure: (documents,)
Scores = dict[str, dict[str, Moments]]  # by system, then by measure
Groups = dict[str, Scores]


def with_field(options: ReadOptions, field: str | None) -> ReadOptions:
    """The options under which each document has a field, to report or group by."""
    if field is None or field in (*OWN_FIELDS, *options.keep_fields):
        return options
    return replace(options, keep_fields=(*options.keep_fields, field))


def field_of(document: Subject, field: str) -> object:
    """A document's value of a field that `with_field` had it read with."""
    return getattr(document, field) if field in OWN_FIELDS else document.kept[field]


def group_of(document: Subject, field: str) -> str:
    """The name of the document's value of a field, cut short for a report."""
    name = name_of_value(field_of(document, field))
    if len(name) > _LONGEST_NAME:  # the digest keeps apart values that start alike
        return f"{name[:_LONGEST_NAME]}… {blake2b(name.encode(), digest_size=4).hexdigest()}"
    return name


def scores_of(values: Values) -> Scores:
    """The moments of each system's values of each measure."""
    return {
        system: {measure: Moments.of(column) for measure, column in columns.items()}
        for system, columns in values.items()
    }


def scores_by_group(documents: Sequence[Subject], field: str | None, values: Values) -> Groups:
    """`scores_of` the GROUP_MEASURES, for each group. With no field there are no groups."""
    if field is None:
        return {}
    members = defaultdict(list)
    for row, document in enumerate(documents):
        members[group_of(document, field)].append(row)
    return {
        name: {
            system: {m: Moments.of(columns[m][rows]) for m in GROUP_MEASURES if m in columns}
            for system, columns in values.items()
        }
        for name, rows in sorted(members.items())[:MOST_GROUPS]
    }


def add_scores(left: Scores, right: Scores) -> Scores:
    """The scores of two sets of documents together."""
    added = {system: dict(by_measure) for system, by_measure in left.items()}
    for system, by_measure in right.items():
        sums = added.setdefault(system, {})
        for measure, moments in by_measure.items():
            sums[measure] = sums[measure] + moments if measure in sums else moments
    return added


def add_groups(left: Groups, right: Groups) -> Groups:
    """The first MOST_GROUPS groups of both, by name.

    A group that is among the first of all is among the first of every part, so it loses no
    document however the work is divided. Keeping the largest could not promise that.
    """
    shared = {name: add_scores(left[name], right[name]) for name in left.keys() & right.keys()}
    added = left | right | shared
    return {name: added[name] for name in sorted(added)[:MOST_GROUPS]}


def documents_in(group: Scores, measure: str = "words") -> int:
    """How many of a group's documents have a measure. All of them have `words`."""
    return max((scores[measure].count for scores in group.values() if measure in scores), default=0)


def largest_first(groups: Groups) -> list[tuple[str, Scores]]:
    return sorted(groups.items(), key=lambda group: -documents_in(group[1]))
