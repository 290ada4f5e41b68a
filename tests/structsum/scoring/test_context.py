"""The context network's kernels, links and passes, each against a slow twin."""

import numpy as np
import pytest

import structsum
from structsum import Document
from structsum.scoring.expected.context import graph, layers
from structsum.scoring.expected.context.inputs import INPUTS
from structsum.scoring.expected.context.layers import LAYERS, OUTPUTS, WIDTH
from structsum.scoring.expected.context.products import (
    Links,
    add_linked,
    add_product,
    add_product_by_document,
)
from tests.support.tiny import batch_of, tiny_documents

DOCUMENTS = [*tiny_documents(0, 3), Document(""), Document("?!"), *tiny_documents(1, 2, (6, 9))]
EMBEDDED = 3


def normal(chance, *shape):
    return chance.normal(0, 1, shape).astype(np.float32)


def matrix_of(links, targets, sources):
    matrix = np.zeros((targets, sources))
    for source, target, weight in zip(*links, strict=True):
        if min(source, target) >= 0:
            matrix[target, source] += weight
    return matrix


@pytest.fixture(scope="module")
def whole():
    batch = batch_of(DOCUMENTS)
    [only] = graph.graphs_of(batch, batch.vocabulary.stems % (EMBEDDED + 1))
    return only


@pytest.fixture(scope="module")
def weights():
    chance = np.random.default_rng(0)
    return {name: normal(chance, *x) / 10 for name, x in layers.weight_shapes(EMBEDDED).items()}


@pytest.fixture(scope="module")
def inputs(whole):
    chance = np.random.default_rng(1)
    return {level: normal(chance, whole.size(level), size) for level, size in INPUTS.items()}


def slow_forward(weights, whole, inputs):
    values = inputs | {"embeddings": weights["embeddings"]}
    for name, layer in LAYERS.items():
        total = weights[f"{name}_bias"].astype(np.float64)
        for place, source in enumerate(layer.sources):
            rows = values[source.layer].astype(np.float64)
            if source.links:
                links = whole.links[source.links]
                rows = matrix_of(links, whole.size(layer.level), len(rows)) @ rows
            total = total + (rows @ weights[f"{name}_from_{place}"] if source.is_weighted else rows)
        values[name] = total if name in OUTPUTS else np.maximum(total, 0)
    return values


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("height", "inner", "width"), [(0, 3, 16), (1, 1, 4), (13, 7, 48), (6, 0, 16)]
)
def test_the_dense_product_is_numpys_and_stays_within_its_rows(height, inner, width, order):
    chance = np.random.default_rng(0)
    rows, matrix = normal(chance, height, inner).copy(order), normal(chance, inner, width)
    out = normal(chance, height + 6, width)
    expected = out + np.vstack([rows @ matrix, np.zeros((6, width))])
    add_product(rows, matrix, out[:height])
    np.testing.assert_allclose(out, expected, atol=1e-5)


@pytest.mark.parametrize(("inputs", "width"), [(1, 4), (13, 48)])
def test_the_product_by_document_is_numpys_and_the_same_in_any_order(inputs, width):
    chance, offsets = np.random.default_rng(0), np.array([0, 7, 7, 8, 30])
    rows, d_rows = normal(chance, 30, inputs), normal(chance, 30, width)
    together, apart = np.zeros((2, inputs, width))
    add_product_by_document(rows, d_rows, offsets, together)
    for document in (3, 1, 0, 2):
        add_product_by_document(rows, d_rows, offsets[document : document + 2], apart)
    np.testing.assert_allclose(together, rows.T @ d_rows, atol=1e-5)
    np.testing.assert_array_equal(together, apart)


def test_the_sparse_product_is_that_of_its_matrix():
    chance = np.random.default_rng(0)
    links = Links(*(chance.integers(-1, n, 40, np.int32) for n in (5, 7)), normal(chance, 40))
    rows, out = normal(chance, 5, WIDTH), normal(chance, 7, WIDTH)
    expected = out + matrix_of(links, 7, 5) @ rows
    add_linked(rows, links, out)
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_links_join_what_their_names_say(whole):
    tokens = [  # each as its document, sentence, place, word and the next word
        (document, sentence, place, word, [*line.split(), None][place + 1])
        for document, each in enumerate(DOCUMENTS)
        for sentence, line in enumerate(each.sentences or ())
        for place, word in enumerate(line.split())
    ]

    def matrix(name, targets="token", sources="token"):
        return matrix_of(whole.links[name], whole.size(targets), whole.size(sources))

    def where(holds):
        return np.array([[holds(one, other) for other in tokens] for one in tokens], float)

    for step in (-4, -1, 2):
        neighbours = where(lambda a, b: (*a[:2], a[2] + step) == b[:3])  # noqa: B023
        np.testing.assert_array_equal(matrix(f"token {step:+}"), neighbours)
    for group, together in (
        ("sentence", where(lambda a, b: a[:2] == b[:2])),
        ("word", where(lambda a, b: (a[0], a[3]) == (b[0], b[3]))),
        ("pair", where(lambda a, b: (a[0], a[3:]) == (b[0], b[3:]) and a[4] is not None)),
    ):
        means = matrix(f"its {group}", sources=group) @ matrix(f"{group} mean", targets=group)
        np.testing.assert_allclose(means, together / together.sum(1, keepdims=True).clip(1), 1e-6)
    np.testing.assert_array_equal(
        matrix("ending pair", sources="pair"),
        matrix("token -1") @ matrix("its pair", sources="pair"),
    )


def test_the_forward_pass_is_the_table_in_plain_matrices(weights, whole, inputs):
    fast, slow = layers.forward(weights, whole, inputs), slow_forward(weights, whole, inputs)
    assert tuple(fast) == OUTPUTS
    for name in OUTPUTS:
        np.testing.assert_allclose(fast[name], slow[name], atol=1e-4)


def test_every_gradient_is_the_slope_of_the_loss(weights, whole, inputs):
    chance, step = np.random.default_rng(2), 1e-7
    values = layers.forward(weights, whole, inputs, keeps_all=True)
    d_outputs = {name: normal(chance, *values[name].shape) for name in OUTPUTS}
    gradients = {name: np.zeros(each.shape) for name, each in weights.items()}
    layers.backward(weights, whole, values, d_outputs, gradients)

    def loss(changed):
        outputs = slow_forward(weights | changed, whole, inputs)
        return sum(np.sum(outputs[name] * d_outputs[name]) for name in OUTPUTS)

    here = loss({})
    for layer in ("embeddings", *LAYERS):
        moves = {x: chance.normal(0, 1, weights[x].shape) for x in weights if x.startswith(layer)}
        slope = (loss({x: weights[x] + step * move for x, move in moves.items()}) - here) / step
        foretold = sum(np.sum(gradients[x] * move) for x, move in moves.items())
        assert foretold == pytest.approx(slope, rel=1e-3, abs=1e-3), layer


@pytest.mark.parametrize("tokens", [40, 4096])
def test_probabilities_have_the_same_bits_in_any_batch_and_any_graph(tokens, monkeypatch):
    expected = structsum.load("news-large").content.scorer.encoder.expected
    alone = [expected.probabilities(batch_of([document])) for document in DOCUMENTS]
    monkeypatch.setattr(graph, "_TOKENS", tokens)
    plain = expected.probabilities_without_context(batch_of(DOCUMENTS))
    for order, together in enumerate(expected.probabilities(batch_of(DOCUMENTS))):
        np.testing.assert_array_equal(together, np.hstack([each[order] for each in alone]))
        assert np.abs(together - plain[order]).max() > 0.01
