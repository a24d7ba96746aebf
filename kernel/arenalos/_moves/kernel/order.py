"""Sorting scores, greatest first and otherwise in the order given.

A key is a score's bits, made into a number that falls as the score rises, above its index.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._jit.decorators import helper, inline
from arenalos._jit.pointers import bits_of, flat

INDEX = 0xFFFFFFFF
BINS_A_SCORE = 2
DIGITS = 256
_SHIFTS_A_SCORE = 4  # beyond which a radix sort is the quicker


@helper
def sort(scores: Any, count: int, scratch: Any, counts: Any) -> Any:
    """A pointer to the sorted keys of the first `count` float32 `scores`, which are finite.

    `scratch` is int64 [2, count]. `counts` has room for the bins, and for the digits.
    """
    keys, spare, bits = flat(scratch[0]), flat(scratch[1]), bits_of(scores)
    for n in range(count):
        word = np.int64(bits[n])
        keys[n] = ((word & 0x7FFFFFFF) if word >> 31 else -word) << 32 | n
    _bucket_sort(flat(scores), count, keys, spare, flat(counts))
    return spare if _insertion_sort(spare, count) else _radix_sort(keys, count, spare, flat(counts))


@inline
def _bucket_sort(scores: Any, count: int, keys: Any, binned: Any, counts: Any) -> None:
    """One counting sort into even bins, which leaves evenly spread scores almost in order."""
    first = last = keys[0]
    for n in range(count):
        first, last = min(first, keys[n]), max(last, keys[n])
    most, bins = np.float64(scores[first & INDEX]), BINS_A_SCORE * count
    spread = most - scores[last & INDEX]
    scale = (bins - 1) / spread if spread else 0.0
    for place in range(bins):
        counts[place] = 0
    for n in range(count):
        counts[int((most - scores[n]) * scale)] += 1
    _prefix_sums(counts, bins)
    for n in range(count):
        place = int((most - scores[n]) * scale)
        binned[counts[place]] = keys[n]
        counts[place] += 1


@inline
def _insertion_sort(keys: Any, count: int) -> bool:
    """An insertion sort, which gives up if the keys are far from in order."""
    shifts = _SHIFTS_A_SCORE * count
    for n in range(1, count):
        key, slot = keys[n], n
        if key > keys[n - 1]:
            continue
        while slot and keys[slot - 1] > key:
            keys[slot], slot = keys[slot - 1], slot - 1
        keys[slot], shifts = key, shifts - (n - slot)
        if shifts < 0:
            return False
    return True


@inline
def _radix_sort(keys: Any, count: int, spare: Any, counts: Any) -> Any:
    """A radix sort, for scores that crowd into a few bins."""
    for shift in range(32, 64, 8):
        sign = 128 * (shift == 56)
        for digit in range(DIGITS):
            counts[digit] = 0
        for n in range(count):
            counts[keys[n] >> shift & 255 ^ sign] += 1
        _prefix_sums(counts, DIGITS)
        for n in range(count):
            digit = keys[n] >> shift & 255 ^ sign
            spare[counts[digit]] = keys[n]
            counts[digit] += 1
        keys, spare = spare, keys
    return keys


@inline
def _prefix_sums(counts: Any, count: int) -> None:
    """Replace each count with the sum of those before it."""
    total = 0
    for n in range(count):
        counts[n], total = total, total + counts[n]
