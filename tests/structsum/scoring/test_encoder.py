import numpy as np

from structsum.features.concepts import PHRASES, WORD_LEVELS
from structsum.features.sets import FEATURE_SETS, FeatureSet
from structsum.scoring.encoder import Encoder
from structsum.scoring.space import BINS, Space, fit_edges
from tests.support.tiny import batch_of, tiny_documents


def test_indices_past_16_bits_do_not_wrap_round():
    batch, wide = batch_of(tiny_documents(0)), PHRASES._replace(kinds=2**16)
    features = FeatureSet(("length",), (wide, WORD_LEVELS))
    space = Space(features)
    encoded = Encoder(space, fit_edges(features, [batch]), as_sets=False).encode(batch)
    indices = np.concatenate([each.feature_indices for each in encoded.lists[2:]])
    assert 2**16 < space.first_kind(WORD_LEVELS) <= indices.min() <= indices.max() < space.size


def test_a_value_falls_in_the_bin_of_the_edges_below_it():
    batch, features = batch_of(tiny_documents(1, sentences=(125, 140))), FEATURE_SETS["rich"]
    edges = fit_edges(features, [batch])
    bins = Encoder(Space(features), edges, as_sets=False).encode(batch).bins
    expected = (batch.values.of(features.values).T[:, :, None] > edges).sum(axis=2)
    assert np.array_equal(bins, expected)
    assert set(bins.ravel()) == set(range(BINS))
