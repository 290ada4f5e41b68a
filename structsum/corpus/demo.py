"""The demo corpus: ACLSum's 250 papers, which the `aclsum` package carries (MIT licence)."""

import json
from typing import Any

from structsum.storage.files import AnyPath, exists, read_bytes, write_bytes

_SUBSETS = {"train": "train", "validation": "val", "test": "test"}
_ASPECTS = ("challenge", "approach", "outcome")


def write_demo_corpus(folder: AnyPath, aspect: str | None = None) -> dict[str, str]:
    """Write train.jsonl, validation.jsonl and test.jsonl, and return their paths by subset.

    Args:
        folder: Where to write them.
        aspect: `challenge`, `approach` or `outcome`, for that one's summary and the sentences that
            ACLSum's annotators picked for it. By default a summary has all three, with no extract.
    """
    from aclsum import ACLSum

    paths = {subset: f"{folder}/{subset}.jsonl" for subset in _SUBSETS}
    for subset, name in _SUBSETS.items():
        records = (_record(paper, aspect) for paper in ACLSum(name))
        data = "".join(json.dumps(record) + "\n" for record in records).encode()
        # Left alone when it is right, so that running the demo again sees unchanged input.
        if not exists(paths[subset]) or read_bytes(paths[subset]) != data:
            write_bytes(paths[subset], data)
    return paths


def _record(paper: Any, aspect: str | None) -> dict[str, Any]:
    sentences = paper.get_all_sentences()
    summary = "\n".join(
        paper.summaries[each].strip() for each in _ASPECTS if aspect in (None, each)
    )
    record = {"id": paper.id, "title": paper.title, "sentences": sentences, "summaries": [summary]}
    if aspect:
        picked = paper.get_all_highlighted_sentences(aspect)
        record["extract"] = [index for index, each in enumerate(sentences) if each in picked]
    return record
