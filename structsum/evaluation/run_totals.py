"""All that a run's report needs to know. Tallies of parts add up, in bounded memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import msgspec

from structsum.core.document import Reject
from structsum.evaluation.run_samples import Sample
from structsum.evaluation.significance import Moments

Addable = TypeVar("Addable", int, Moments)


class RunTotals(msgspec.Struct, frozen=True):
    written: int = 0
    rejects: dict[str, int] = {}  # by code
    first_rejects: dict[str, Reject] = {}  # one of each code
    damage: list[Reject] = []
    statuses: dict[str, int] = {}
    lengths: dict[str, Moments] = {}
    labels: dict[str, int] = {}  # how many documents were scored against each kind of reference
    unsplit_references: int = 0
    scores: dict[str, dict[str, Moments]] = {}  # by system, then by measure
    samples: list[Sample] = []
    most_samples: int = 0

    @classmethod
    def of_rejects(cls, rejects: Sequence[Reject]) -> "RunTotals":
        return total(
            cls(
                rejects={reject.code: 1},
                first_rejects={reject.code: reject},
                damage=[reject] if reject.row is None else [],
            )
            for reject in rejects
        )

    @property
    def rejected(self) -> int:
        return sum(self.rejects.values())

    @property
    def read(self) -> int:
        return self.written + self.rejected

    def __add__(self, other: "RunTotals") -> "RunTotals":
        """The sum does not depend on how the documents were shared out, but for rounding."""
        most_samples = max(self.most_samples, other.most_samples)
        last_first = sorted(
            [*self.first_rejects.values(), *other.first_rejects.values()], key=_place, reverse=True
        )
        return RunTotals(
            written=self.written + other.written,
            rejects=_added(self.rejects, other.rejects),
            first_rejects={reject.code: reject for reject in last_first},
            damage=self.damage + other.damage,
            statuses=_added(self.statuses, other.statuses),
            lengths=_added(self.lengths, other.lengths),
            labels=_added(self.labels, other.labels),
            unsplit_references=self.unsplit_references + other.unsplit_references,
            scores={
                system: _added(self.scores.get(system, {}), other.scores.get(system, {}))
                for system in self.scores | other.scores
            },
            samples=sorted(self.samples + other.samples, key=lambda s: s.sampling_key)[
                :most_samples
            ],
            most_samples=most_samples,
        )


def total(tallies: Iterable[RunTotals]) -> RunTotals:
    return sum(tallies, RunTotals())


def _added(left: Mapping[str, Addable], right: Mapping[str, Addable]) -> dict[str, Addable]:
    return {**left, **right, **{key: left[key] + right[key] for key in left if key in right}}


def _place(reject: Reject) -> tuple[str, int]:
    return reject.file, reject.row or 0
