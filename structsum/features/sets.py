"""The named feature sets, and the families that they draw on."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from structsum.core.errors import UsageError
from structsum.features.batch import Batch
from structsum.features.concepts import PHRASES, WORD_LEVELS, Scheme
from structsum.features.layout import LAYOUT
from structsum.features.similarity import SIMILARITY
from structsum.features.spectral import SPECTRAL
from structsum.features.themes import THEMES
from structsum.features.wording import WORDING

FAMILIES = {family.name: family for family in (LAYOUT, WORDING, SIMILARITY, SPECTRAL, THEMES)}
THEME_FAMILY = THEMES.name


class FeatureSet(NamedTuple):
    """What a model has weights for. Once a set is released its definition is fixed."""

    values: tuple[str, ...]
    concepts: tuple[Scheme, ...] = ()
    words: bool = False  # whether a sentence's own stems are features

    @property
    def families(self) -> tuple[str, ...]:
        used = set(self.values)
        return tuple(name for name, family in FAMILIES.items() if used & set(family.features))


_WU = (
    *("position", "sentences_after", "content_length", "log_likelihood", "thematic_words"),
    *("indicator_phrase", "upper_case_words"),
    *(f"similarity_{distance}_{side}" for side in ("before", "after") for distance in (1, 2, 3)),
)
FEATURE_SETS = {
    "rich": FeatureSet((*LAYOUT.features, *WORDING.features, *SIMILARITY.features), words=True),
    "li-basic": FeatureSet(("content_length",), (WORD_LEVELS,)),
    "li-all": FeatureSet(("content_length", "pagerank"), (WORD_LEVELS, PHRASES)),
    "li-position": FeatureSet(("content_length", "pagerank", "position"), (WORD_LEVELS, PHRASES)),
    "li-themes": FeatureSet(
        ("content_length", "pagerank", "theme_pagerank"), (WORD_LEVELS, PHRASES)
    ),
    "wu": FeatureSet(_WU),
    "wu-all": FeatureSet((*_WU, *SPECTRAL.features)),
}
DEFAULT_FEATURE_SETS = tuple(name for name in FEATURE_SETS if name != "li-themes")


def families_of(set_names: Iterable[str]) -> tuple[str, ...]:
    """The families that some feature sets draw on, in their stored order."""
    needed: set[str] = set()
    for name in set_names:
        if name not in FEATURE_SETS:
            raise UsageError(f"unknown feature set {name!r}; choose from {', '.join(FEATURE_SETS)}")
        needed.update(FEATURE_SETS[name].families)
    return tuple(name for name in FAMILIES if name in needed)


@cache
def features_of(families: tuple[str, ...]) -> tuple[str, ...]:
    """The features of some families, end to end."""
    return tuple(feature for name in families for feature in FAMILIES[name].features)


def families_in(batch: Batch) -> tuple[str, ...]:
    """The families whose values a batch has."""
    return tuple(name for name, family in FAMILIES.items() if family.features[0] in batch.values)
