"""The vector type against NumPy, on this CPU and on the plainest that LLVM knows."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from arenalos._jit import lanes as v
from arenalos._jit.shuffle import look_up
from arenalos._jit.transpose import transpose


@numba.njit
def operations(left, right, out):
    a, b = v.load(left, 1), v.load(right, 3)
    v.store(out, 0, (a + b) ^ (a - 3))
    v.store(out, 32, (a & b) | ~a)
    v.store(out, 64, (a > b) + (a == b))
    v.store(out, 96, (a << 2) + (b >> 1))
    v.store(out, 128, v.maximum(a, b) - v.minimum(a, b))
    v.store(out, 160, v.add_saturating(a, b))
    v.store(out, 192, v.subtract_saturating(a, b))
    v.store(out, 224, v.where(a, b, 7))
    v.store(out, 256, v.where(v.lane_mask(v.lane_bits(b)), a, 7))
    return v.lane_bits(a)


@pytest.mark.parametrize("kind", [np.int8, np.int16])
def test_operations_equal_numpy(kind):
    rng, limits = np.random.default_rng(1), np.iinfo(kind)
    for _ in range(50):
        left, right = rng.integers(limits.min, limits.max, (2, 40), kind, endpoint=True)
        right[3:9] = left[1:7]
        a, b, out = left[1:33], right[3:35], np.zeros((9, 32), kind)
        bits = operations(left, right, out)
        expected = [
            (a + b) ^ (a - 3),
            (a & b) | ~a,
            -(a >= b).astype(kind),
            (a << 2) + (b.view(f"u{b.itemsize}") >> 1).view(kind),
            np.maximum(a, b) - np.minimum(a, b),
            (a.astype(int) + b).clip(limits.min, limits.max),
            (a.astype(int) - b).clip(limits.min, limits.max),
            np.where(a < 0, b, 7),
            np.where(b < 0, a, 7),
        ]
        np.testing.assert_array_equal(out, expected)
        assert bits == sum(1 << n for n in range(32) if a[n] < 0)


@numba.njit
def scaled(amounts, mask, yes, no, out):
    v.store(out, 0, v.scale(v.load(amounts, 0), v.load(mask, 0), yes, no))


def test_scale_rounds_down():
    rng = np.random.default_rng(2)
    for bits in [8, 16] * 200:
        amounts, out = rng.integers(0, 1 << bits, (2, 32), f"u{bits // 8}")
        mask, (yes, no) = -rng.integers(0, 2, 32, f"i{bits // 8}"), rng.integers(0, 4**bits, 2)
        scaled(amounts, mask, yes, no, out)
        np.testing.assert_array_equal(out, amounts * np.where(mask, yes, no) >> 2 * bits)


@numba.njit
def across_widths(words, small, large):
    a = v.load(words, 0)
    for n, part in enumerate(v.bytes_of(a)):
        v.store(small, 32 * n, part)
    v.store(small, 128, v.ones_below(v.minimum(v.narrow(a) & 15, 8)))
    low, high = v.to_16_bits(a), v.to_16_bits(a >> 16)
    v.store(large, 0, v.to_32_bits(v.multiply_high(low, high)))
    v.store(large, 32, v.to_32_bits(-low * high + v.like(low, 5)))
    v.store(large, 64, v.truncated_quotient(a & 4095, (a >> 24) + 1))
    return v.least(low), v.greatest(low)


def test_operations_across_widths():
    words = np.random.default_rng(4).integers(0, 1 << 32, 32, np.uint32)
    small, large = np.zeros((5, 32), np.uint8), np.zeros((3, 32), np.int32)
    low, high = words.view(np.int16).reshape(32, 2).T
    assert across_widths(words, small, large) == (low.min(), low.max())
    np.testing.assert_array_equal(small[:4], words.view(np.uint8).reshape(32, 4).T)
    np.testing.assert_array_equal(small[4], (1 << np.minimum(words & 15, 8)) - 1)
    product = ((words & 65535) * (words >> 16) >> 16).astype(np.int16)
    quotient = (words & 4095) // ((words >> 24) + 1)
    np.testing.assert_array_equal(large, [product, -low * high + 5, quotient])


@numba.njit
def turned(source, target):
    transpose(source, 2, source.shape[1], target, 1, target.shape[1])


def test_transpose_writes_its_block_and_nothing_else():
    source = np.random.default_rng(3).integers(1, 256, (32, 21), np.uint8)
    target, expected = np.zeros((2, 17, 35), np.uint8)
    expected[:16, 1:33] = source[:, 2:18].T
    turned(source, target)
    np.testing.assert_array_equal(target, expected)


@numba.njit
def looked_up(table, places, out):
    v.store(out, 0, look_up(v.load(table, 0), v.load(places, 0)))


def test_each_half_looks_up_in_its_own_half():
    rng, out = np.random.default_rng(0), np.empty(32, np.int8)
    for _ in range(20):
        table, places = rng.integers(-128, 128, 32, np.int8), rng.integers(-4, 16, 32, np.int8)
        looked_up(table, places, out)
        expected = np.where(places < 0, 0, table[places + (np.arange(32) & 16)])
        np.testing.assert_array_equal(out, expected)


def test_the_same_without_avx2():
    script = (
        "from tests.kernel.test_lanes import *; test_operations_equal_numpy(np.int8); "
        "test_scale_rounds_down(); test_transpose_writes_its_block_and_nothing_else(); "
        "test_operations_across_widths(); test_each_half_looks_up_in_its_own_half(); "
        "assert 'ymm' not in scaled.inspect_asm(scaled.signatures[0])"
    )
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], env=plain, check=True)
