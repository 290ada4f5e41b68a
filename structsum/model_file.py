"""What a model consists of, and its file: arrays plus JSON, never a pickle."""

from dataclasses import dataclass, field
from typing import TypedDict

import msgspec
import numpy as np

from structsum import archive
from structsum.archive import Arrays, DamagedArchive, UnknownVersion
from structsum.baselines.chain import CHAIN_SHAPE
from structsum.baselines.untrained import UntrainedScorer
from structsum.encoding.stored import checked, encoder_arrays, encoder_from
from structsum.errors import StructsumError, UsageError
from structsum.methods import Method, parse_method
from structsum.printable import printable
from structsum.scorers import LinearScorer, Scorer
from structsum.selection.budget import DEFAULT_BUDGET, Budget

KIND, FORMAT_VERSION = "structsum model", 1
LARGEST_MODEL = 2**25  # bytes, packed or not; real ones are a tenth of that
TEXT_SETTINGS = {"tokenizer": "words_v1", "stemmer": "porter_v1", "stop_words": "english_v1"}


class HeldOut(TypedDict):
    """Mean F scores by measure, from 0 to 1."""

    documents: int
    model: dict[str, float]
    lead: dict[str, float]


class Record(TypedDict, total=False):
    """How training went. It holds nothing that depends on the machines that did the work."""

    documents: int
    seed: int
    c: float | None
    solves: list[list[tuple[float, float]]]  # each round's objective and gap
    held_out: HeldOut


@dataclass(frozen=True)
class Parts:
    method: Method
    scorer: Scorer
    budget: Budget = DEFAULT_BUDGET
    labels: str | None = None
    record: Record = field(default_factory=Record)


class _Header(msgspec.Struct):
    method: str
    text: dict[str, str]
    families: tuple[str, ...]
    budget: tuple[str, int | float]
    labels: str | None
    record: Record


def to_bytes(parts: Parts) -> bytes:
    return archive.pack(KIND, FORMAT_VERSION, *_content(parts), compress=True)


def digest(parts: Parts) -> str:
    return archive.digest(KIND, FORMAT_VERSION, *_content(parts))


def from_bytes(data: bytes, name: str) -> Parts:
    try:
        return _parts(*archive.unpack(data, KIND, FORMAT_VERSION, _Header, LARGEST_MODEL))
    except UnknownVersion as version:
        versions = f"format version {version}, and this structsum reads {FORMAT_VERSION}"
        raise StructsumError(printable(f"{name} has {versions}: upgrade structsum")) from None
    except (DamagedArchive, UsageError) as error:
        message = f"{name} is not a model, or is damaged ({error}): copy or train it again"
        raise StructsumError(printable(message)) from error


def _content(parts: Parts) -> tuple[_Header, Arrays]:
    method, scorer, budget = parts.method, parts.scorer, (parts.budget.unit, parts.budget.amount)
    header = _Header(
        method.in_full(), TEXT_SETTINGS, method.families, budget, parts.labels, parts.record
    )
    if not isinstance(scorer, LinearScorer):
        return header, {}
    arrays = encoder_arrays(scorer.encoder) | {"weights": scorer.table}
    return header, arrays if scorer.chain is None else arrays | {"chain": scorer.chain}


def _parts(header: _Header, arrays: Arrays) -> Parts:
    method = parse_method(header.method)
    if (header.text, header.families) != (TEXT_SETTINGS, method.families):
        raise DamagedArchive("it needs features that this structsum lacks, perhaps a later one's")
    scorer: Scorer = UntrainedScorer(method.name)
    if method.trained:
        encoder = encoder_from(arrays, method, header.labels, views=1)
        chain = checked(arrays, "chain", CHAIN_SHAPE, np.float64) if "chain" in arrays else None
        scorer = LinearScorer(
            encoder, checked(arrays, "weights", (encoder.space.size,), np.float64), chain
        )
    return Parts(method, scorer, Budget(*header.budget), header.labels, header.record)
