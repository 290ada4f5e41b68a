"""Draw the documents of a review page from a corpus of any size."""

import heapq
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from structsum.content.document import Document
from structsum.features.featurizer import featurize


def draw_sample(documents: Iterable[Document], count: int, seed: int) -> list[Document]:
    """The documents with the lowest sampling keys, in order of key. It holds no others.

    So the order of the input does not matter, and a larger sample starts with the smaller one.
    Copies of a text count once. A text of one sentence offers no choice, and is passed over.

    Args:
        documents: The corpus.
        count: The most documents to draw.
        seed: Another gives another sample.
    """
    drawn: dict[int, Document] = {}
    negated_keys: list[int] = []  # a heap, with the highest key first
    for document in documents:
        key = _sampling_key(document, seed)
        is_low = len(drawn) < count or key < -negated_keys[0]
        # Splitting costs more than reading, so it is asked last, of the few that get this far.
        if is_low and key not in drawn and _offers_a_choice(document):
            drawn[key] = document
            heapq.heappush(negated_keys, -key)
            if len(drawn) > count:
                del drawn[-heapq.heappop(negated_keys)]
    return [drawn[key] for key in sorted(drawn)]


def _sampling_key(document: Document, seed: int) -> int:
    """A text with another query wants another summary, and so is no copy."""
    content = f"{seed}\0{document.query or ''}\0{document.text}".encode(errors="surrogatepass")
    return int.from_bytes(blake2b(content, digest_size=16).digest())


def _offers_a_choice(document: Document) -> bool:
    return bool(np.count_nonzero(featurize([document], ()).sentences.words) > 1)
