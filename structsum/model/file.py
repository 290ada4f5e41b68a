"""A model's file: arrays plus JSON, never a pickle."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np

from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.model import version_1
from structsum.model.content import FORMAT_VERSION, MethodSpec, ModelContent, TrainingRecord
from structsum.scoring.chain import CHAIN_SHAPE
from structsum.scoring.penalties import Penalties
from structsum.scoring.query import QUERY_WEIGHT
from structsum.scoring.scorers import LinearScorer, Taste
from structsum.scoring.stored import checked, encoder_arrays, encoder_from
from structsum.selection.budget import Budget
from structsum.selection.rules import Rules
from structsum.storage import archive
from structsum.storage.archive import Arrays, DamagedArchive, UnknownVersion
from structsum.text.languages import ENGLISH, checked_language, stemmer_of

KIND = "structsum model"
LARGEST_MODEL = 2**25  # bytes, packed or not; real ones are a tenth of that


class _Header1(msgspec.Struct):
    method: str
    text: dict[str, str]
    families: tuple[str, ...]
    budget: tuple[str, int | float]
    labels: str | None
    record: TrainingRecord


class _Header2(_Header1, omit_defaults=True):
    rules: Rules
    penalties: Penalties | None
    query_weight: Annotated[float, msgspec.Meta(gt=0, le=1000)] | None = None


class _Header3(_Header2):
    """Its rules may have `blocks`, `needs` and `repeated_figure`."""

    taste: Taste | None = None


_HEADERS: dict[int, type[_Header1]] = {1: _Header1, 2: _Header2, 3: _Header3}


def to_bytes(content: ModelContent) -> bytes:
    return archive.pack(KIND, content.format_version, *_header_and_arrays(content), compress=True)


def digest(content: ModelContent) -> str:
    """The `model_id`."""
    return archive.digest(KIND, content.format_version, *_header_and_arrays(content))


def from_bytes(data: bytes, name: str, spec_of: Callable[[str], MethodSpec]) -> ModelContent:
    """Read a model of any format version.

    Args:
        data: The file's content.
        name: What to call the file in an error.
        spec_of: Looks up a method by its name and settings.

    Raises:
        StructsumError: It is no model, is damaged, or is from a later release.
    """
    try:
        header, arrays = archive.unpack(data, KIND, _HEADERS, LARGEST_MODEL)
        return _content_of(header, arrays, replace(spec_of(header.method), in_full=header.method))
    except UnknownVersion as version:
        versions = f"format version {version}, and this structsum reads up to {FORMAT_VERSION}"
        raise StructsumError(printable(f"{name} has {versions}: upgrade structsum")) from None
    except (DamagedArchive, UsageError, msgspec.ValidationError) as error:
        message = f"{name} is not a model, or is damaged ({error}): copy or train it again"
        raise StructsumError(printable(message)) from error


def _header_and_arrays(content: ModelContent) -> tuple[_Header1, Arrays]:
    method, scorer = content.method, content.scorer
    budget = content.budget.unit, content.budget.amount
    text = _text_settings(content.language)
    common = (method.in_full, text, method.families, budget, content.labels, content.record)
    arrays, penalties, taste = {}, None, None
    if isinstance(scorer, LinearScorer):
        arrays = encoder_arrays(scorer.encoder) | {"weights": scorer.scores_by_feature}
        arrays |= {} if scorer.chain is None else {"chain": scorer.chain}
        penalties, taste = scorer.penalties, scorer.taste
    if content.format_version == 1:
        return _Header1(*common), arrays
    # Compared by value: msgspec would leave out only the very object that is the default.
    query_weight = None if content.query_weight == QUERY_WEIGHT else content.query_weight
    return _Header3(*common, content.rules, penalties, query_weight, taste), arrays


def _text_settings(language: str) -> dict[str, str]:
    settings = {"tokenizer": "words_v1", "stemmer": f"{stemmer_of(language)}_v1"}
    if language == ENGLISH:
        return settings | {"stop_words": "english_v1"}
    return settings | {"stop_words": "iso_v1", "language": language}


def _content_of(header: _Header1, arrays: Arrays, method: MethodSpec) -> ModelContent:
    language = checked_language(header.text.get("language"))
    if (header.text, header.families) != (_text_settings(language), method.families):
        raise DamagedArchive("it needs features that this structsum lacks, perhaps a later one's")
    if isinstance(header, _Header2):
        version = 3 if isinstance(header, _Header3) else 2
        rules, penalties = header.rules, header.penalties
    else:
        rules = msgspec.convert(version_1.rules_of(header.method), Rules, strict=False)
        version, penalties = 1, version_1.PENALTIES
    if (rules.shortest_unfinished or rules.stand_alone) and "layout_v1" not in method.families:
        raise DamagedArchive("its rules need features that it lacks")
    taste = header.taste if isinstance(header, _Header3) else None
    scorer = method.fixed_scorer or _linear_scorer(arrays, method, penalties, taste)
    budget = Budget(*header.budget)
    content = ModelContent(
        method, scorer, rules, budget, header.labels, header.record, version, language
    )
    return replace(content, query_weight=getattr(header, "query_weight", None) or QUERY_WEIGHT)


def _linear_scorer(
    arrays: Arrays, method: MethodSpec, penalties: Penalties | None, taste: Taste | None
) -> LinearScorer:
    encoder = encoder_from(
        arrays,
        method.space,
        method.counts_concepts_once,
        method.expects_reference,
        method.reads_context,
    )
    chain = checked(arrays, "chain", CHAIN_SHAPE, np.float64) if "chain" in arrays else None
    scores = checked(arrays, "weights", (encoder.space.size,), np.float64)
    return LinearScorer(encoder, scores, chain, penalties, taste)
