"""Training from end to end, the same for a corpus in this process and for one on Ray.

A first fit leaves some documents out. They choose c, choose between the learned weights and the
prior, and score the result. If they were a good part of the references, a last fit then repeats
those choices on all of them. Few references are cross-validated in place of the first fit.
"""

import logging
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import scipy.linalg  # noqa: F401  Its BLAS must be loaded before its threads can be limited.
from threadpoolctl import threadpool_limits

from structsum.features.batch import Batch
from structsum.features.featurizer import BATCH_DOCUMENTS
from structsum.learning.checkpoint import Checkpoint, Identity, State
from structsum.learning.config import TrainingConfig
from structsum.learning.corpus_stats import CorpusStats
from structsum.learning.cross_validation import cross_validation
from structsum.learning.fitting import Fit, Learner
from structsum.learning.method import StructuralMethod
from structsum.learning.sampling import DataSplit, split_data, unsplit
from structsum.learning.shard import Corpus, LocalCorpus, Shard, Subset
from structsum.learning.validation import Fold, Validator
from structsum.learning.verdict import advice, is_beaten, is_too_few, verdict
from structsum.model.content import HeldOut, ModelContent, System, TrainingRecord
from structsum.model.model import Model
from structsum.scoring.query import QUERY_WEIGHT
from structsum.scoring.scorers import LinearScorer

FEWEST_TO_SPLIT = 100  # references; a tenth of fewer would tell nothing
WORTH_A_SECOND_FIT = 0.05  # of the references; fewer would not repay twice the time

log = logging.getLogger(__name__)


def train_batch(batch: Batch, config: TrainingConfig, validation: Batch | None = None) -> Model:
    """Train in this process on documents that are already featurized."""
    parts = np.array_split(np.arange(len(batch)), len(batch) // BATCH_DOCUMENTS + 1)
    held_out = None if validation is None else LocalCorpus([validation])
    return train_corpus(LocalCorpus(map(batch.take, parts)), config, held_out)


def train_corpus(
    corpus: Corpus,
    config: TrainingConfig,
    validation: Corpus | None = None,
    checkpoint: Checkpoint | None = None,
) -> Model:
    """Train a model. A classifier fits in one process, so for one `corpus` must be local."""
    with threadpool_limits(1):  # the order of a threaded sum depends on the machine
        return _train(corpus, config, validation, checkpoint)


def _train(
    corpus: Corpus, config: TrainingConfig, validation: Corpus | None, checkpoint: Checkpoint | None
) -> Model:
    stats = reduce(add, corpus.ask(Shard.stats))
    labels = config.labels_in(stats)
    budget, stored_budget = config.budgets(stats, labels)
    learner = Learner(config.method, budget, labels, _init_of(config), checkpoint)
    labelled, size = Subset(labels, config.seed), stats.labelled(labels)
    if validation or size >= FEWEST_TO_SPLIT or (checkpoint and checkpoint.has_held_out()):
        split = split_data(corpus, labelled, size, validation)
    else:
        split = unsplit(corpus, labelled, size)
    log.info("training %s on the %s of %d documents, at %s", config.method, labels, size, budget)
    resumed = _resumed(learner, config, stats, split)
    c = config.method.settings.get("c")

    first, held_out = None, resumed.held_out if resumed else None
    fits_twice = size - split.size >= WORTH_A_SECOND_FIT * size
    if split.held_out and not held_out:
        first, resumed = learner.fit(corpus, split, c, resumed, is_last=not fits_twice), None
        held_out = _verdict(learner, config, [Fold(split.held_out, *first[:2])], size)
        if not c and (chosen := first.record["c"]):
            c = learner.scaled(chosen, split.size, size)
    elif not split.held_out and not held_out and (config.others or config.method.first_stage):
        held_out = _verdict(learner, config, cross_validation(learner, split), size)

    if first and not fits_twice:
        system, record = _kept(first, held_out)
    else:
        if fits_twice:
            log.info("training again on all %d documents, the held-out ones too", size)
            split = unsplit(corpus, labelled, size)
        system, record = _last_fit(learner, corpus, split, c, resumed, held_out)
    if held_out is None or is_too_few(held_out) or is_beaten(held_out):
        log.warning("%s", advice(held_out))
    content = ModelContent(
        config.method.spec, system.scorer, system.rules, stored_budget, labels, record
    )
    return _model(content, config, held_out)


def _init_of(config: TrainingConfig) -> System | None:
    if not config.init:
        return None
    scorer = config.init.content.scorer
    assert isinstance(scorer, LinearScorer)
    if not scorer.encoder.fewest_holders:
        log.warning(
            "init is from a release whose models could reveal their documents, so it keeps only"
            " the words that are common in the new ones; train it again to keep the rest"
        )
    return config.init.content.system


def _resumed(
    learner: Learner, config: TrainingConfig, stats: CorpusStats, split: DataSplit
) -> State | None:
    method, budget, labels = learner.method, learner.budget, learner.labels
    if not learner.checkpoint or not isinstance(method, StructuralMethod):
        return None
    held_out = sum(CorpusStats.of(batch).digest for batch in split.held_out)
    identity = Identity(
        data=f"{stats.digest:x}-{held_out:x}",
        settings=f"{method.as_trained()} {budget} {labels} {config.seed}",
        init=config.init.model_id if config.init else None,
        language=config.language,
    )
    return learner.checkpoint.open(identity, method.spec, method.oldest_checkpoint(labels, budget))


def _verdict(
    learner: Learner, config: TrainingConfig, folds: list[Fold], references: int
) -> HeldOut | None:
    if not folds:
        return None
    weight = learner.init.query_weight if learner.init else QUERY_WEIGHT
    batches = [batch for fold in folds for batch in fold.held_out]
    validator = Validator(batches, learner.budget, learner.labels, weight)
    return verdict(validator, folds, config.others, references)


def _last_fit(
    learner: Learner,
    corpus: Corpus,
    split: DataSplit,
    c: float | None,
    resumed: State | None,
    held_out: HeldOut | None,
) -> tuple[System, TrainingRecord]:
    """Fit on all the documents. If the prior is kept, its weights need no rounds."""
    if held_out and held_out["kept"] == "prior":
        return learner.fit_prior(corpus, split), TrainingRecord(documents=split.size, c=None)
    return _kept(learner.fit(corpus, split, c, resumed, held_out), held_out)


def _kept(fit: Fit, held_out: HeldOut | None) -> tuple[System, TrainingRecord]:
    """With nothing held out, nothing shows that the learned weights beat a prior."""
    if fit.prior and (held_out is None or held_out["kept"] == "prior"):
        return fit.prior, TrainingRecord(documents=fit.record["documents"], c=None)
    return fit.learned, fit.record


def _model(content: ModelContent, config: TrainingConfig, held_out: HeldOut | None) -> Model:
    record = content.record | TrainingRecord(seed=config.seed)
    record |= TrainingRecord(held_out=held_out) if held_out else {}
    record |= TrainingRecord(init=config.init.model_id) if config.init else {}
    weight = config.init.content.query_weight if config.init else QUERY_WEIGHT
    weight = held_out.get("query_weight", weight) if held_out else weight
    return Model(replace(content, record=record, language=config.language, query_weight=weight))
