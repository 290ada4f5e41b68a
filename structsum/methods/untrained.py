"""The baselines that need no training, and are models by name: `lead`, `random`, `lsa`, `hits`."""

import numpy as np

from structsum.features.batch import Batch
from structsum.features.spectral import SPECTRAL
from structsum.learning.method import Method
from structsum.scoring.scorers import LEAD, FixedScorer
from structsum.text.hashing import scrambled


def _drawn_from_the_text(batch: Batch) -> np.ndarray:
    return scrambled(batch.by_sentence(batch.digests) ^ batch.positions) / 2.0**63


def _lsa(batch: Batch) -> np.ndarray:
    return batch.values["lsa"]


def _hits(batch: Batch) -> np.ndarray:
    return batch.values["hits"]


class Lead(Method):
    """The first sentences."""

    name = "lead"
    fixed_scorer = LEAD


class Random(Method):
    """Any sentences, but the same ones every time."""

    name = "random"
    fixed_scorer = FixedScorer(_drawn_from_the_text)


class Lsa(Method):
    """The best sentence of each latent topic, by Gong and Liu's rule."""

    name = "lsa"
    fixed_scorer = FixedScorer(_lsa)
    families = (SPECTRAL.name,)


class Hits(Method):
    """The authorities of the graph in which sentences point to earlier, similar ones."""

    name = "hits"
    fixed_scorer = FixedScorer(_hits)
    families = (SPECTRAL.name,)
