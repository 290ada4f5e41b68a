"""How often a summary cannot be read by itself, and what it costs to prevent that."""

import re
from dataclasses import replace

import numpy as np

import structsum
from benchmarks.commands import header, row
from benchmarks.quality.scoring import Corpora, gain, rouge
from structsum import Model, Summary
from structsum.methods import parse_method

# For counting only. The product's own list is longer.
POINTS_BACK = re.compile(
    r"\W*(he|she|they|his|her|their|these|those|but|however|instead|yet|still|meanwhile)\b",
    re.IGNORECASE,
)


def dangles(summary: Summary) -> bool:
    chosen = {each.index for each in summary.sentences}
    return any(
        POINTS_BACK.match(each.text) and each.index - 1 not in chosen for each in summary.sentences
    )


def standing_alone(corpora: Corpora) -> None:
    """The setting leaves the weights as they are, so one training serves for both."""
    on, method = structsum.load("news"), parse_method("structsum:stand_alone=off")
    scorer = replace(on.parts.scorer, penalties=method.penalties)
    off = Model(replace(on.parts, rules=method.rules, scorer=scorer))
    header("`news`", "Dangling: on / off", "With a dateline", "Gain of `stand_alone=on` over `off`")
    for corpus in ("cnn", "cnndm"):
        documents = corpora.test(corpus)
        both = [list(model.summarize_many(documents)) for model in (on, off)]
        dangling = " / ".join(f"{np.mean(list(map(dangles, each))):.1%}" for each in both)
        dateline = np.mean(["(CNN) --" in each.text for each in both[0]])
        scores = (rouge([summary.text for summary in each], documents) for each in both)
        row(f"`{corpus}`", dangling, f"{dateline:.1%}", gain(*scores))
