import numpy as np
import pytest

from engine.particles.sorting import Scanner, Sorter

COUNTS = [1, 2, 255, 2048, 2049, 4096, 4097, 70_001]


@pytest.mark.parametrize("count", [*COUNTS, 1_100_000])
def test_a_scan_is_the_sum_of_what_comes_before_and_leaves_the_rest(device, count):
    values = np.random.default_rng(count).integers(0, 1000, count + 5, np.uint32)
    buffer = device.buffer_of(values)
    Scanner(device, count).scan(buffer, count)
    expected = [*(np.cumsum(values) - values)[:count], *values[count:]]
    assert np.array_equal(buffer.read(np.uint32), expected)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("bits", [0, 3, 17, 32])
def test_the_sort_is_stable(device, count, bits):
    keys = np.random.default_rng(count).integers(0, 1 << bits, count, np.uint32)
    sorter = Sorter(device, count)
    sorter.keys.write(keys)
    sorter.sort(bits)
    assert np.array_equal(sorter.order.read(np.uint32), np.argsort(keys, kind="stable"))
    assert np.array_equal(sorter.keys.read(np.uint32), np.sort(keys))


def test_long_keys_are_sorted_a_word_at_a_time(device):
    low, high = np.random.default_rng(0).integers(0, 50, (2, 9000), np.uint32)
    sorter = Sorter(device, len(low))
    sorter.keys.write(low)
    sorter.sort(8)
    sorter.keys.write(high[sorter.order.read(np.uint32)])
    sorter.sort(8, keep_order=True)
    assert np.array_equal(sorter.order.read(np.uint32), np.lexsort((low, high)))
