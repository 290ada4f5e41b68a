"""The one featurizer: training, batch prediction and the library all call `featurize`."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from structsum.content.document import Document
from structsum.features.batch import (
    ABSENT,
    END_OF_REFERENCE,
    Batch,
    References,
    Sentences,
    Vocabulary,
    Words,
)
from structsum.features.family import SourceText
from structsum.features.phrases import opening_words
from structsum.features.queries import with_queries
from structsum.features.sets import FAMILIES, THEME_FAMILY, features_of
from structsum.features.shapes import sentence_shapes
from structsum.features.values import Values
from structsum.kernels import ragged
from structsum.text.blocks import Blocks
from structsum.text.characters import Characters, encode
from structsum.text.languages import ENGLISH, tokenize_in
from structsum.text.sentences import sentence_spans
from structsum.text.spans import joined_spans, measure
from structsum.text.structure import Structure, structure_of
from structsum.text.tokens import Tokens

BATCH_DOCUMENTS = 256
BATCH_CHARACTERS = 600_000  # its arrays then stay in the processor's cache


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Groups of documents that are of a good size to featurize."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def batches_for(families: Iterable[str], documents: Iterable[Document]) -> Iterator[list[Document]]:
    """`in_batches`, unless the families relate documents by theme: those must all be in one."""
    if THEME_FAMILY in families:
        yield from filter(None, [list(documents)])
    else:
        yield from in_batches(documents)


def featurize(
    documents: Sequence[Document], families: Iterable[str], language: str = ENGLISH
) -> Batch:
    """Split, tokenize and stem the documents, and compute the families that are asked for."""
    characters = encode([document.text for document in documents])
    blocks, spans = _structure(documents, characters)
    source = SourceText(documents, characters, spans)
    tokens = tokenize_in(language, characters, spans.starts, spans.ends)
    offsets = tokens.offsets[spans.offsets]
    terms, firsts = ragged.number_distinct(tokens.stems, offsets)
    stems, term_offsets = tokens.stems.take(firsts), firsts.searchsorted(offsets)
    vocabulary = Vocabulary(
        term_offsets, stems, np.zeros(len(stems), np.bool_), np.zeros(len(stems), np.bool_)
    )
    _mark_titles(documents, vocabulary, language)
    words = Words(offsets, ragged.shifted(terms, -term_offsets, offsets), tokens.marks.copy())
    openings = opening_words(characters, spans.starts, spans.ends)
    references = _references(documents, vocabulary, language)
    blocks = blocks.placed(characters, spans)
    levels = _sentences(source, tokens), words, vocabulary, references, blocks
    families = tuple(families)
    features = features_of(families)
    values = Values(features, np.empty((len(features), len(spans.starts)), np.float32))
    batch = Batch(*levels, openings, sentence_shapes(characters, spans.starts, spans.ends), values)
    if any(queries := [document.query for document in documents]):
        batch = with_queries(batch, queries, language)
    row = 0
    for name in families:  # each is stored at once, since a later family may read it
        table = FAMILIES[name].compute(batch, source)
        values.table[row : row + len(table)] = table
        row += len(table)
    return batch


def _structure(documents: Sequence[Document], characters: Characters) -> Structure:
    """The given sentences where a document has them, and the splitter's elsewhere."""
    marked = [document.marked_blocks for document in documents]
    if all(document.sentences is None for document in documents):
        return structure_of(characters, marked)
    is_given = np.array([document.sentences is not None for document in documents], np.bool_)
    spans = joined_spans(characters, [document.sentences or () for document in documents])
    if is_given.all():
        return Structure(Blocks.paragraphs(spans), spans)
    found = structure_of(characters, marked)
    return Structure(
        ragged.either(found.blocks, Blocks.paragraphs(spans), is_given),
        ragged.either(found.sentences, spans, is_given),
    )


def _sentences(source: SourceText, tokens: Tokens) -> Sentences:
    offsets, starts, ends = source.spans
    in_extract = np.zeros(len(starts), np.bool_)
    for row, document in enumerate(source.documents):
        if document.extract:
            in_extract[offsets[row] + np.array(document.extract)] = True
    origins = -source.characters.offsets
    return Sentences(
        offsets,
        ragged.shifted(starts, origins, offsets),
        ragged.shifted(ends, origins, offsets),
        ragged.sizes_of(tokens.offsets).astype(np.int32),
        *measure(source.characters, starts, ends),
        in_extract,
        np.zeros(len(starts), np.bool_),
    )


def _mark_titles(documents: Sequence[Document], vocabulary: Vocabulary, language: str) -> None:
    if not any(document.title for document in documents):
        return
    characters = encode([document.title or "" for document in documents])
    titles = tokenize_in(language, characters, characters.offsets[:-1], characters.offsets[1:])
    found = ragged.find(vocabulary.stems, vocabulary.offsets, titles.stems, titles.offsets)
    vocabulary.in_title[found[found >= 0]] = True


def _references(documents: Sequence[Document], vocabulary: Vocabulary, language: str) -> References:
    # In a reference, the end of a line is the end of a sentence.
    texts = [text.replace("\n", "\n\n") for document in documents for text in document.summaries]
    if not texts:
        return References.none(len(documents))
    characters = encode(texts)
    spans = sentence_spans(characters, keep_datelines=True)
    tokens = tokenize_in(language, characters, spans.starts, spans.ends)
    by_reference = tokens.offsets[spans.offsets]
    first = ragged.offsets_of([len(document.summaries) for document in documents])
    offsets = by_reference[first]
    found = ragged.find(vocabulary.stems, vocabulary.offsets, tokens.stems, offsets)
    terms = np.where(found < 0, ABSENT, found - ragged.spread(vocabulary.offsets[:-1], offsets))
    return References(
        offsets + first,
        np.insert(terms, by_reference[1:], END_OF_REFERENCE).astype(np.int32),
        np.insert(ragged.places(tokens.offsets) == 0, by_reference[1:], False),
    )
