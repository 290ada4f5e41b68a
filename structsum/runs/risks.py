"""How the risks and flaws of a run's summaries are spread."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from structsum.content.summary import RISKY, Summary

TENTHS = 10


class RiskTotals(msgspec.Struct, frozen=True):
    """Counts of some summaries. They add up to the same result in any order."""

    by_tenth: tuple[int, ...] = (0,) * TENTHS  # from a risk of 0, 0.1 and so on; 1 is in the last
    flaws: dict[str, int] = {}

    @classmethod
    def of(cls, summaries: Sequence[Summary]) -> "RiskTotals":
        tenths = Counter(min(int(each.risk * TENTHS), TENTHS - 1) for each in summaries)
        flaws = Counter(flaw for each in summaries for flaw in each.flaws)
        return cls(tuple(tenths[tenth] for tenth in range(TENTHS)), dict(flaws))

    def __add__(self, other: "RiskTotals") -> "RiskTotals":
        by_tenth = tuple(map(sum, zip(self.by_tenth, other.by_tenth, strict=True)))
        return RiskTotals(by_tenth, dict(Counter(self.flaws) + Counter(other.flaws)))

    @property
    def summaries(self) -> int:
        return sum(self.by_tenth)

    @property
    def risky(self) -> int:
        return sum(self.by_tenth[int(RISKY * TENTHS) :])

    @property
    def risky_share(self) -> float:
        return self.risky / max(self.summaries, 1)

    @property
    def commonest_flaws(self) -> dict[str, int]:
        return dict(sorted(self.flaws.items(), key=lambda each: (-each[1], each[0])))

    def figures(self) -> dict[str, Any]:
        """What a report says of them. With no summary, it says nothing."""
        figures = {"risky_share": self.risky_share, "by_tenth": list(self.by_tenth)}
        return figures | {"flaws": self.commonest_flaws} if self.summaries else {}
