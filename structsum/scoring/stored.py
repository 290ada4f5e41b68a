"""An encoder as named arrays. Kernels trust their indices, so every shape is checked."""

from dataclasses import replace

import numpy as np

from structsum.scoring.encoder import Encoder
from structsum.scoring.expected.context.inputs import INPUTS
from structsum.scoring.expected.context.layers import weight_shapes
from structsum.scoring.expected.context.network import ContextNetwork
from structsum.scoring.expected.counts import BUCKETS, FOLDS, NgramCounts
from structsum.scoring.expected.inputs import PAIR_INPUTS, WORD_INPUTS
from structsum.scoring.expected.network import HIDDEN, OCCURRENCES, Network
from structsum.scoring.expected.reference import ExpectedReference
from structsum.scoring.space import BINS, Space
from structsum.storage.archive import Arrays, DamagedArchive

LARGEST_WEIGHT = 1e9
LARGEST_CONTEXT_WEIGHT = 1e3  # trained ones are under 20
_EXPECTED_ARRAYS = {"counts", "words_hidden", "pairs_hidden"}


def encoder_arrays(encoder: Encoder) -> Arrays:
    arrays = {"edges": encoder.edges}
    if encoder.fewest_holders:
        arrays["fewest_holders"] = np.array([encoder.fewest_holders], np.int32)
    return arrays | expected_arrays(encoder.expected) if encoder.expected else arrays


def expected_arrays(expected: ExpectedReference) -> Arrays:
    arrays = {
        "bucket_gaps": np.diff(expected.counts.buckets, prepend=np.int32(0)),
        "counts": expected.counts.tables.transpose(0, 2, 1),  # columns compress better
        "reference_length": np.array([expected.length]),
    }
    for name, network in (("words", expected.words), ("pairs", expected.pairs)):
        arrays |= {f"{name}_{layer}": weights for layer, weights in network._asdict().items()}
    if context := expected.context:
        arrays["context_stems"] = context.stems
        arrays |= {f"context_{level}_scaling": each for level, each in context.scaling.items()}
        arrays |= {f"context_{name}": each for name, each in context.weights.items()}
    return arrays


def encoder_from(
    arrays: Arrays, space: Space, as_sets: bool, may_expect: bool, reads_context: bool
) -> Encoder:
    """Read an encoder from a model's arrays.

    Args:
        arrays: Those of the model's file.
        space: The method's features.
        as_sets: Whether a concept counts once for a summary, or once for each sentence.
        may_expect: Whether to read an expected reference, if the arrays hold one.
        reads_context: Whether that must have a context network.
    """
    edges = checked(arrays, "edges", (len(space.features.values), BINS - 1), largest=np.inf)
    expected = expected_from(arrays) if may_expect and arrays.keys() & _EXPECTED_ARRAYS else None
    if reads_context != ("context_stems" in arrays) or (reads_context and not expected):
        raise DamagedArchive("its method and its arrays disagree on whether it reads the context")
    if expected and reads_context:
        expected = replace(expected, context=context_from(arrays))
    [fewest] = (
        checked(arrays, "fewest_holders", (1,), np.int32) if "fewest_holders" in arrays else [0]
    )
    return Encoder(space, edges, as_sets, expected, int(fewest))


def checked(
    arrays: Arrays,
    name: str,
    shape: tuple[int, ...],
    dtype: type = np.float32,
    largest: float = LARGEST_WEIGHT,
    signed: bool = True,
) -> np.ndarray:
    """The array of this name, if it has this shape and type and its values are in range."""
    array = arrays.get(name)
    if array is None or array.shape != shape or array.dtype != dtype:
        raise DamagedArchive(f"its array {name} is missing or has the wrong shape")
    if (array > largest).any() or (array < (-largest if signed else 0)).any():
        raise DamagedArchive(f"its array {name} is out of range")
    return array


def expected_from(arrays: Arrays) -> ExpectedReference:
    """Without any context network, which `context_from` reads."""
    kept = np.size(arrays.get("bucket_gaps", ()))
    gaps = checked(arrays, "bucket_gaps", (kept,), np.int32, signed=False)
    if gaps.sum(dtype=np.int64) >= BUCKETS:
        raise DamagedArchive("its array bucket_gaps is out of range")
    views = FOLDS if np.shape(arrays.get("counts", ()))[:1] == (FOLDS,) else 1
    tables = checked(arrays, "counts", (views, 3, kept + 1), largest=1e12, signed=False)
    words, pairs = (
        Network(
            checked(arrays, f"{name}_hidden", (HIDDEN, inputs + 1)),
            checked(arrays, f"{name}_output", (OCCURRENCES, HIDDEN + 1)),
        )
        for name, inputs in (("words", WORD_INPUTS), ("pairs", PAIR_INPUTS))
    )
    counts = NgramCounts(np.cumsum(gaps, dtype=np.int32), tables.transpose(0, 2, 1).copy())
    [length] = checked(arrays, "reference_length", (1,), np.float64, signed=False)
    return ExpectedReference(counts, words, pairs, float(length))


def context_from(arrays: Arrays) -> ContextNetwork:
    def numbers(name: str, shape: tuple[int, ...]) -> np.ndarray:
        return checked(arrays, f"context_{name}", shape, largest=LARGEST_CONTEXT_WEIGHT)

    stems = checked(arrays, "context_stems", (arrays["context_stems"].size,), np.int64, np.inf)
    if (stems[1:] <= stems[:-1]).any():
        raise DamagedArchive("its array context_stems is out of order")
    return ContextNetwork(
        stems,
        {level: numbers(f"{level}_scaling", (2, size, 1)) for level, size in INPUTS.items()},
        {name: numbers(name, shape) for name, shape in weight_shapes(len(stems)).items()},
    )
