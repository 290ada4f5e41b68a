"""The feature kernels against dense numpy, and the stored form against the computed one."""

from collections import Counter

import numpy as np
import pytest

from structsum import Document, StructsumError
from structsum.features import arrow, concepts
from structsum.features.batch import Batch
from structsum.features.featurizer import featurize
from structsum.features.sets import FEATURE_SETS, THEME_FAMILY
from tests.support.tiny import CONTENT, FAMILIES, articles, batch_of, content, tiny_documents

MIXED = [
    *tiny_documents(0),
    Document(""),
    *articles(3, title="Bara"),
    Document(sentences=["", "…"]),
]


def counts_of(sentences):
    return np.array([[content(line).count(word) for word in CONTENT] for line in sentences], float)


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def li_similarity(counts):
    present = counts > 0
    logs = np.log(np.maximum(present.sum(axis=1), 1))
    return (
        (present * 1.0 @ present.T)
        / np.maximum(1, logs[:, None] + logs)
        * (1 - np.eye(len(counts)))
    )


def pagerank(similarity):
    flow = similarity / np.maximum(similarity.sum(axis=0), 1e-9)
    return np.linalg.solve(np.eye(len(flow)) - 0.85 * flow, np.full(len(flow), 0.15))


def assert_same(one, other):
    for level in ("sentences", "words", "vocabulary", "references"):
        np.testing.assert_equal(tuple(getattr(one, level)), tuple(getattr(other, level)))
    np.testing.assert_equal(dict(one.values), dict(other.values))


@pytest.mark.parametrize("document", tiny_documents(3, count=6, sentences=(5, 9)))
def test_similarities_agree_with_dense_algebra(document):
    values, counts = batch_of([document]).values, counts_of(document.sentences)
    weighted = counts * np.log1p(len(counts) / np.maximum((counts > 0).sum(axis=0), 1))
    cosines, backward = unit(weighted) @ unit(weighted).T, np.tril(li_similarity(counts))
    expected = {
        "later_similarity": np.triu(cosines, 1).sum(axis=1),
        "highest_earlier_similarity": np.tril(cosines, -1).max(axis=1),
        "similarity_2_after": np.append(cosines.diagonal(2), [0, 0]),
        "centroid_similarity": unit(weighted) @ unit(weighted.sum(axis=0)),
        "content_length": counts.sum(axis=1),
    }
    for name, column in expected.items():
        assert values[name] == pytest.approx(column, abs=1e-5), name
    assert values["pagerank"] == pytest.approx(pagerank(li_similarity(counts)), abs=0.01)
    authority = np.abs(np.linalg.svd(backward)[2][0])
    assert values["hits"] == pytest.approx(authority / authority.max(), abs=0.01)
    assert values["lsa"].argmax() == np.abs(np.linalg.svd(counts)[0][:, 0]).argmax()


def test_inter_pagerank_links_only_other_documents_of_the_theme():
    lines = [document.sentences for document in tiny_documents(4, count=3, sentences=(3, 3))]
    documents = [
        Document(sentences=each, theme=theme) for each, theme in zip(lines, "aab", strict=True)
    ]
    similarity = li_similarity(counts_of([*lines[0], *lines[1]])) * np.kron(
        1 - np.eye(2), np.ones((3, 3))
    )
    ranks = featurize(documents, [THEME_FAMILY]).values["theme_pagerank"]
    assert ranks == pytest.approx([*pagerank(similarity), 0.15, 0.15, 0.15], abs=0.01)
    with pytest.raises(StructsumError, match="--theme-field"):
        featurize([Document("No theme.")], [THEME_FAMILY])


def test_word_levels_are_those_of_the_paper():
    features = concepts.WORD_LEVELS.features()
    importance, extents = len(concepts.IMPORTANCE_LEVELS) + 2, np.array(concepts.EXTENT_LEVELS)
    assert features.shape[1] == (3 * importance - 2) * len(extents)

    sentences = tiny_documents(5, count=1, sentences=(12, 12))[0].sentences
    counts = counts_of(sentences)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    thematic = dict(Counter(content(" ".join(sentences))).most_common(10))
    key = np.array([word in thematic or word in content(sentences[0]) for word in CONTENT])
    levels = [
        counts > 0,
        *(shares > level for level in concepts.IMPORTANCE_LEVELS),
        (counts > 0) & key,
    ]
    reach = [(x.mean(axis=0)[:, None] >= extents) & x.any(axis=0)[:, None] for x in levels]
    expected = [each.sum(axis=0) for each in reach]
    for level, each in zip(levels[1:], reach[1:], strict=True):
        expected += [reach[0][level.any(axis=0)].sum(axis=0), each.sum(axis=0)]
    found = concepts.WORD_LEVELS.find(batch_of([Document(sentences=sentences)]))
    ours = sum(features[kinds[ngrams.count > 0]].sum(axis=0) for ngrams, kinds in found)
    assert ours.tolist() == np.concatenate(expected).tolist()


def test_cue_phrases_and_endings():
    lines = ["We propose a pump.", "So do we", "Propose one?", '"It works', "In conclusion:"]
    values = batch_of([Document(sentences=lines)]).values
    assert values["indicator_phrase"].tolist() == [1, 0, 0, 0, 1]
    assert values["ending"].tolist() == [0, 3, 1, 3, 2]
    assert values["open_quotation"].tolist() == [0, 0, 0, 1, 0]


def test_a_document_has_the_same_features_in_any_batch():
    together = batch_of(MIXED)
    assert_same(together, Batch.join([batch_of([document]) for document in MIXED]))
    assert_same(together.take([9, 2]), batch_of([MIXED[9], MIXED[2]]))


def test_features_survive_arrow():
    batch = batch_of(MIXED)
    table = arrow.to_table(MIXED, batch)
    assert_same(arrow.batch_from(table, FAMILIES), batch)
    assert arrow.documents_from(table) == MIXED
    with pytest.raises(StructsumError, match="format version 9"):
        arrow.batch_from(
            table.replace_schema_metadata({"structsum_features_version": "9"}), FAMILIES
        )


def test_batches_whose_families_are_in_another_order_join_by_name():
    documents, families = tiny_documents(2), FEATURE_SETS["rich"].families
    joined = Batch.join([featurize(documents, families), featurize(documents, families[::-1])])
    assert_same(joined, featurize([*documents, *documents], families))
