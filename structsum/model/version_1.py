"""The rules and penalties of models of format version 1, whose files do not hold them.

These are part of that format, and never change.
"""

from structsum.scoring.penalties import Penalties

PENALTIES = Penalties(
    refers_back=0.0015,
    refers_back_openings=(
        "he, she, they, it, his, her, their, its, that, those, these, this is, this was, this will,"
        " this means, and, but, so, yet, however, also, then, instead, both, neither, such"
    ),
    open_quotation=0.003,
    thin=0.003,
    thin_words=4,
    not_a_statement=0.003,
    boilerplate=0.03,
    boilerplate_openings=(
        "see also, read more, read the, read about, watch the, watch how, watch a, watch as,"
        " watch more, scroll down, click here, follow us, sign up, subscribe to, editor's,"
        " the opinions, photo by, photo credit, related stories, all rights, advertisement"
    ),
    boilerplate_phrases="solely those, rights reserved",
)


def rules_of(method: str) -> dict[str, object]:
    """The fields of `Rules` for a method, which a file spells with all its settings."""
    name, _, pairs = method.partition(":")
    settings = dict(pair.partition("=")[::2] for pair in pairs.split(","))
    rules: dict[str, object] = {"full_share": 0.8}
    if name == "structsum":
        rules |= {"sweeps": 1, "per_cost": True, "graph": "near-copies", "threshold": 0.8}
        rules |= {"no_repeats": True, "shortest_sentence": 4, "shortest_unfinished": 8}
    elif name in ("indstr-svm", "indstr-svm-paper"):
        rules |= {
            "per_cost": True,
            "graph": settings.get("graph"),
            "threshold": settings.get("eta"),
        }
    return rules
