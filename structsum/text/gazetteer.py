"""The names of places, news agencies and months, by which a dateline is known."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import WORD, Characters, encode
from structsum.text.hashing import EMPTY_HASH, extended, place_among
from structsum.text.punctuation import kind_at
from structsum.text.spans import measure

FILE = Path(__file__).with_suffix(".txt")

AGENCY = 1
MONTH = 2
REGION = 4  # a country, a state or a province
CITY = 8  # so well known that its name alone is a dateline
TOWN = 16
_SECTIONS = {"agency": AGENCY, "month": MONTH, "region": REGION, "city": CITY, "town": TOWN}


class Gazetteer(NamedTuple):
    """Names by the hash of their letters, so that case, spaces and punctuation do not count."""

    hashes: np.ndarray  # (names,) in ascending order
    kinds: np.ndarray  # (names,) one of the flags above; a name of two kinds is there twice


@cache
def gazetteer() -> Gazetteer:
    """The names of `FILE`."""
    names: list[str] = []
    kinds: list[int] = []
    for section in FILE.read_text("utf-8").split("[")[1:]:
        kind, listed = section.split("]")
        names += listed.split()
        kinds += [_SECTIONS[kind]] * (len(names) - len(kinds))
    text = encode(names)
    hashes = measure(text, text.offsets[:-1], text.offsets[1:]).fingerprints
    order = np.argsort(hashes)
    return Gazetteer(hashes[order], np.array(kinds, np.int64)[order])


@inner
def kinds_of_name(names: Gazetteer, text: Characters, start: int, end: int) -> int:
    """The flags above for the whole of the text between two positions."""
    digest = EMPTY_HASH
    for position in range(start, end):
        if kind_at(text, position) & WORD:
            digest = extended(digest, text.lower[text.codes[position]])
    place, kinds = place_among(names.hashes, digest), 0
    while place < len(names.hashes) and names.hashes[place] == digest:
        kinds |= names.kinds[place]
        place += 1
    return kinds
