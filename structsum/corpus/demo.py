"""The demo corpus: ACLSum's 250 papers, which the `aclsum` package carries (MIT licence)."""

import json

from structsum.storage.files import AnyPath, exists, read_bytes, write_bytes

_PARTS = {"train": "train", "validation": "val", "test": "test"}
_ASPECTS = ("challenge", "approach", "outcome")


def write_demo_corpus(folder: AnyPath) -> dict[str, str]:
    """Write train.jsonl, validation.jsonl and test.jsonl, and return their paths by part."""
    from aclsum import ACLSum

    paths = {part: f"{folder}/{part}.jsonl" for part in _PARTS}
    for part, name in _PARTS.items():
        records = (
            {
                "id": paper.id,
                "title": paper.title,
                "sentences": paper.get_all_sentences(),
                "summaries": ["\n".join(paper.summaries[aspect].strip() for aspect in _ASPECTS)],
            }
            for paper in ACLSum(name)
        )
        data = "".join(json.dumps(record) + "\n" for record in records).encode()
        # Left alone when it is right, so that running the demo again sees unchanged input.
        if not exists(paths[part]) or read_bytes(paths[part]) != data:
            write_bytes(paths[part], data)
    return paths
