import numpy as np
import pytest

from structsum.kernels.compiled import kernel
from structsum.kernels.integers import count_bits, log_of, logs_up_to


@kernel
def apply_both(numbers, logs, bits, found):
    for place, number in enumerate(numbers):
        bits[place], found[place] = count_bits(number), log_of(logs, number)


def both(numbers, largest):
    bits, found = np.empty(len(numbers), np.int64), np.empty(len(numbers), np.float32)
    apply_both(np.array(numbers), logs_up_to(largest), bits, found)
    return bits.tolist(), found.tolist()


def test_bits_are_counted_in_all_64_places():
    numbers = [0, 1, 2**32 - 1, 2**56 + 5, 2**63 - 1, -1]
    assert both(numbers, 1)[0] == [0, 1, 32, 3, 63, 64]


@pytest.mark.parametrize("largest", [1, 2, 1023, 1024])
def test_logarithms_are_numpys_to_the_last_bit(largest):
    counts = np.arange(1, largest + 1)
    assert both(counts, largest)[1] == np.log(counts, dtype=np.float32).tolist()


def test_no_count_reads_outside_the_table():
    last = logs_up_to(5)[-1]
    assert both([0, -1, 2**40], 5)[1] == [0, last, last]
