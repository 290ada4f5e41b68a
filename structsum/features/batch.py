"""Many documents as flat arrays: the same shape in Arrow, in a Ray worker and in a kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from structsum.core.blocks import KINDS, QUOTED, SIGNATURE
from structsum.core.derived import derived
from structsum.features.ngrams import Bags, Ngrams, bags_of, ngrams_of
from structsum.features.values import Values
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.kernels.integers import logs_up_to
from structsum.text.blocks import Blocks
from structsum.text.tokens import CAPITAL, STOP_WORD

ABSENT = -1  # a reference's word that the document lacks
END_OF_REFERENCE = -2
OPENING_WORDS = 3


class Sentences(NamedTuple):
    """A batch's sentences. Each array but the offsets has the shape (sentences,)."""

    offsets: np.ndarray  # (documents + 1,) here and in the three levels below
    starts: np.ndarray  # in the document's text
    ends: np.ndarray
    lengths: np.ndarray  # in tokens
    words: np.ndarray  # as a budget counts them
    characters: np.ndarray
    fingerprints: np.ndarray  # equal for repeats
    in_extract: np.ndarray
    singled_out: np.ndarray  # by the query: it names the speaker, or a word that BM25 misses


class Words(NamedTuple):
    """A batch's tokens."""

    offsets: np.ndarray
    terms: np.ndarray  # (tokens,) places in the document's own vocabulary
    marks: np.ndarray  # (tokens,) the flags of `structsum.text.tokens`


class Vocabulary(NamedTuple):
    """Each document's distinct stems, in order of first occurrence."""

    offsets: np.ndarray
    stems: np.ndarray  # (unigrams,) hashes
    in_title: np.ndarray  # (unigrams,)
    in_query: np.ndarray  # (unigrams,)


class References(NamedTuple):
    """The tokens of each document's references, end to end."""

    offsets: np.ndarray
    terms: np.ndarray  # (reference tokens,) as in Words, or ABSENT, or END_OF_REFERENCE
    opens_sentence: np.ndarray  # (reference tokens,)

    @classmethod
    def none(cls, documents: int) -> "References":
        return cls(np.zeros(documents + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.bool_))


@dataclass(frozen=True)
class Batch:
    """What the featurizer makes of documents. The properties are derived once, when first used."""

    sentences: Sentences
    words: Words
    vocabulary: Vocabulary
    references: References
    blocks: Blocks  # placed in each document's own text, as the sentences are
    openings: np.ndarray  # (sentences, OPENING_WORDS) as `phrases.opening_words` gives them
    shapes: np.ndarray  # (sentences,) the flags of `structsum.features.shapes`
    values: Values

    def __len__(self) -> int:
        return len(self.sentences.offsets) - 1

    def take(self, indices: ArrayLike) -> "Batch":
        """These documents, in this order."""
        documents = np.asarray(indices, np.int64)
        _, rows = ragged.members(self.sentences.offsets, documents)
        return Batch(
            ragged.take(self.sentences, documents),
            ragged.take(self.words, documents),
            ragged.take(self.vocabulary, documents),
            ragged.take(self.references, documents),
            ragged.take(self.blocks, documents),
            self.openings[rows],
            self.shapes[rows],
            Values(self.values.features, self.values.table.take(rows, 1)),
        )

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        features = batches[0].values.features
        return Batch(
            ragged.join([batch.sentences for batch in batches]),
            ragged.join([batch.words for batch in batches]),
            ragged.join([batch.vocabulary for batch in batches]),
            ragged.join([batch.references for batch in batches]),
            ragged.join([batch.blocks for batch in batches]),
            np.concatenate([batch.openings for batch in batches]),
            np.concatenate([batch.shapes for batch in batches]),
            Values(features, np.hstack([batch.values.of(features) for batch in batches])),
        )

    def without_caches(self) -> "Batch":
        """The same arrays, without what has been derived from them."""
        return replace(self)

    @derived
    def digests(self) -> np.ndarray:
        """(documents,) a hash of each document's text: samples are drawn by it."""
        sentences = self.sentences
        totals = np.zeros(len(self), np.int64)
        np.bitwise_xor.at(
            totals, self.sentence_documents, sentences.fingerprints // (self.positions + 1)
        )
        return totals

    @derived
    def extract_sizes(self) -> np.ndarray:
        """(documents,) how many sentences each one's extract has."""
        return ragged.sums(self.sentences.in_extract, self.sentences.offsets).astype(np.int64)

    @derived
    def reference_counts(self) -> np.ndarray:
        """(documents,) how many written references each has."""
        ends = self.references.terms == END_OF_REFERENCE
        return ragged.sums(ends, self.references.offsets)

    @derived
    def sentence_documents(self) -> np.ndarray:
        """(sentences,) each one's document."""
        return ragged.owners(self.sentences.offsets)

    @derived
    def sentence_blocks(self) -> np.ndarray:
        """(sentences,) each one's block."""
        return np.arange(len(self.blocks.sizes)).repeat(self.blocks.sizes)

    @derived
    def sections(self) -> np.ndarray:
        """(sentences,) the block of the nearest heading above each, or -1."""
        return self.blocks.headings_above()[self.sentence_blocks]

    @derived
    def logs(self) -> np.ndarray:
        """The table for `integers.log_of` of any count of the batch's tokens or sentences."""
        return logs_up_to(len(self.words.marks) + 2 * len(self.shapes) + 1)

    @derived
    def has_speech(self) -> bool:
        """Whether any block has a speaker or a time."""
        times = self.blocks.times
        return any(self.blocks.speakers.tolist()) or bool(np.count_nonzero(times == times))

    @derived
    def is_spoken(self) -> np.ndarray:
        """(sentences,) whether each has a speaker or a time."""
        is_spoken = self.blocks.speakers.astype(np.bool_) | ~np.isnan(self.blocks.times)
        return is_spoken[self.sentence_blocks]

    @derived
    def opens_turn(self) -> np.ndarray:
        """(sentences,) whether each opens its document, or has another speaker than the last."""
        speakers = self.blocks.speakers[self.sentence_blocks]
        return (self.positions == 0) | (speakers != np.roll(speakers, 1))

    @derived
    def unquotable_fractions(self) -> np.ndarray:
        """(documents,) how much of each one's text is in blocks that gave no sentences.

        A mail's history and signature are no part of its text here: no one wants them quoted.
        """
        blocks = self.blocks
        is_own = (blocks.kinds != KINDS.index(QUOTED)) & (blocks.kinds != KINDS.index(SIGNATURE))
        lengths = (blocks.ends - blocks.starts) * is_own
        is_passed_over = ~blocks.is_quotable & (blocks.sizes == 0)
        passed_over = ragged.sums(lengths * is_passed_over, blocks.offsets)
        return passed_over / np.maximum(ragged.sums(lengths, blocks.offsets), 1)

    @derived
    def positions(self) -> np.ndarray:
        """(sentences,) each one's index in its document."""
        return ragged.places(self.sentences.offsets)

    @derived
    def token_offsets(self) -> np.ndarray:
        """(sentences + 1,) into the tokens."""
        return ragged.offsets_of(self.sentences.lengths)

    @derived
    def token_sentences(self) -> np.ndarray:
        """(tokens,) each one's sentence."""
        return ragged.owners(self.token_offsets)

    @derived
    def is_content(self) -> np.ndarray:
        """(tokens,) whether each is no stop word."""
        return self.words.marks & STOP_WORD == 0

    @derived
    def is_name(self) -> np.ndarray:
        """(tokens,) whether each is capitalized though it does not open a sentence."""
        capitalized = self.words.marks & CAPITAL > 0
        capitalized[self.token_offsets[:-1][self.sentences.lengths > 0]] = False
        return capitalized

    @derived
    def unigrams(self) -> Ngrams:
        at = ragged.shifted(self.words.terms, self.vocabulary.offsets, self.words.offsets)
        return ngrams_of(at, self.token_offsets, self.vocabulary.offsets)

    @derived
    def bigrams(self) -> Ngrams:
        """Pairs of neighbouring words within a sentence."""
        keys = pair_keys(self.words.terms, self.token_offsets)
        at, firsts = ragged.number_distinct(keys, self.words.offsets)
        return ngrams_of(at, self.token_offsets, firsts.searchsorted(self.words.offsets))

    @derived
    def bags(self) -> Bags:
        """Each sentence's distinct stems, without stop words."""
        return bags_of(self.unigrams, self.token_offsets, self.words.marks, without=STOP_WORD)

    @derived
    def whole_bags(self) -> Bags:
        """The same, with the stop words."""
        return bags_of(self.unigrams, self.token_offsets, self.words.marks, without=0)

    def by_sentence(self, by_document: np.ndarray) -> np.ndarray:
        return by_document[self.sentence_documents]

    def sentence_sums(self, by_token: np.ndarray) -> np.ndarray:
        return ragged.sums(by_token, self.token_offsets)


def pair_keys(terms: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """One number for each term and the next of its group. It is negative if either is, or none."""
    keys = np.empty(len(terms), np.int64)
    _fill_pair_keys(terms, offsets, keys)
    return keys


@kernel
def _fill_pair_keys(terms: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for token in range(len(terms) - 1):
        out[token] = np.int64(terms[token]) << 32 | terms[token + 1]
    for group in range(len(offsets) - 1):
        if offsets[group + 1] > offsets[group]:
            out[offsets[group + 1] - 1] = -1
