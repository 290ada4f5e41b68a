"""The count of what a reading left out: bad rows, damaged files, and rows that `--where` passed."""

from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

from structsum.content.document import Reject


class RejectCounts(msgspec.Struct, frozen=True):
    """The counts of parts of the input add up, in any order, to those of the whole."""

    by_code: dict[str, int] = {}
    firsts: dict[str, Reject] = {}  # one of each code
    damage: list[Reject] = []  # one for each file that was not read whole
    passed_over: int = 0  # rows that `--where` left out, which are neither read nor rejected

    @classmethod
    def of(cls, rejects: Iterable[Reject]) -> "RejectCounts":
        ordered = sorted(rejects, key=_place)
        return cls(
            by_code=dict(Counter(reject.code for reject in ordered)),
            firsts={reject.code: reject for reject in reversed(ordered)},
            damage=[reject for reject in ordered if reject.row is None],
        )

    def __add__(self, other: "RejectCounts") -> "RejectCounts":
        return RejectCounts(
            by_code=dict(Counter(self.by_code) + Counter(other.by_code)),
            firsts=RejectCounts.of([*self.firsts.values(), *other.firsts.values()]).firsts,
            damage=self.damage + other.damage,
            passed_over=self.passed_over + other.passed_over,
        )

    @property
    def count(self) -> int:
        return sum(self.by_code.values())

    @property
    def commonest(self) -> Reject:
        """The first reject of the code that has most."""
        return self.firsts[max(sorted(self.by_code), key=self.by_code.__getitem__)]

    @property
    def damaged_files(self) -> list[str]:
        return sorted(reject.file for reject in self.damage)

    def damage_warnings(self) -> list[str]:
        return sorted(
            f"{'damaged' if reject.code == 'damaged_file' else 'unread'} file {reject}"
            for reject in self.damage
        )

    def row_warnings(self) -> Iterator[str]:
        """For a command that writes no rejects: how many rows of each code, and the first."""
        damaged = Counter(reject.code for reject in self.damage)
        for code, count in sorted((Counter(self.by_code) - damaged).items()):
            yield f"{count:,} of the rows were left out as {code}, such as {self.firsts[code]}"


def _place(reject: Reject) -> tuple[bool, str, int]:
    """A row comes before a damaged file, which is named in any case."""
    return reject.row is None, reject.file, reject.row or 0
