"""Tiny made-up documents, and the plain Python view of them that the kernels' twins work on."""

import random
from itertools import pairwise

import numpy as np

from structsum import Document
from structsum.features.featurizer import featurize
from structsum.features.sets import FEATURE_SETS, families_of
from structsum.learning.method import TrainingTask
from structsum.methods import parse_method
from structsum.scoring.encoder import Encoder
from structsum.scoring.space import Space, fit_edges
from structsum.selection.budget import GOLD
from tests.support.runs import article

CONTENT = ["ant", "bee", "cow", "dog", "elk", "fox", "gnu", "hen", "jay", "koi", "owl", "pig"]
WORDS = [*CONTENT, "the", "of"]
FAMILIES = families_of(["rich", "wu-all"])
MARKED = Document(  # it has every mark that a token can have
    "Flood in Denby\n\nThe river Arle flooded 400 homes in Denby on Monday, the council said. "
    '"The river rose, and we ran," said Ada Quill (the mayor of Denby). The council will pay. '
    "Crews pumped out 90 homes in Denby by night, and the river Arle fell. Will the council pay?",
    title="River floods homes",
)


def tiny_documents(seed, count=8, sentences=(1, 7), extract=2):
    """Words are too short to be stemmed, so `split()` is a faithful tokenizer."""
    chance = random.Random(seed)

    def phrase(longest):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, longest)))

    documents = []
    for _ in range(count):
        lines = [phrase(9) for _ in range(chance.randint(*sentences))]
        chosen = chance.sample(range(len(lines)), min(extract, len(lines)))
        documents.append(Document(sentences=lines, extract=chosen, summaries=f"{phrase(9)} a yak"))
    return documents


def articles(count, start=0, **fields):
    return [Document(**article(number, **fields)) for number in range(start, start + count)]


def batch_of(documents):
    return featurize(documents, FAMILIES)


def sentences_of_tokens(batch):
    """A batch's sentences, each a list of (term, marks)."""
    pairs = list(zip(batch.unigrams.at.tolist(), batch.words.marks.tolist(), strict=True))
    return [pairs[start:stop] for start, stop in pairwise(batch.token_offsets)]


def content(sentence):
    return [word for word in sentence.split() if word in CONTENT]


def chosen(picks, batch):
    """Each document's picks as indices of its own sentences, in order of choice."""
    return [
        each.tolist() for each in np.split(batch.positions[picks.sentences], picks.offsets[1:-1])
    ]


def task_of(method, batch, budget=GOLD, labels="extract"):
    method = parse_method(method)
    features = FEATURE_SETS[method.settings["features"]]
    encoder = Encoder(Space(features), fit_edges(features, [batch]), method.counts_concepts_once)
    return TrainingTask(method, encoder, budget, labels, np.zeros(encoder.space.size, np.bool_))
