"""One fit of a method to some documents: its first stage, its bins, and its weights."""

from structsum.learning.checkpoint import Checkpoint
from structsum.learning.common import Common, confined
from structsum.learning.method import Method
from structsum.learning.sampling import DataSplit
from structsum.learning.shard import Corpus
from structsum.scoring.encoder import Encoder
from structsum.scoring.space import fit_edges


def fit_encoder(
    corpus: Corpus,
    split: DataSplit,
    common: Common,
    method: Method,
    init: Encoder | None,
    checkpoint: Checkpoint | None = None,
) -> Encoder:
    """Fit an encoder. If `init` suits the references, keep its bins and go on from it."""
    spec, expected = method.spec, None
    if stage := method.first_stage:
        saved = checkpoint.of_stage(split.size) if checkpoint else None
        start = init.expected if init else None
        expected, is_continued = stage.fit(corpus, split, common, start, saved)
        init = init if is_continued else None
    edges = init.edges if init else fit_edges(spec.space.features, split.sample)
    return confined(Encoder(spec.space, edges, spec.counts_concepts_once, expected), common, init)
