"""Operations on the bits of a number, for plain Python and jitted code alike."""

from typing import Any


def trailing_zeros(bits: Any) -> int:
    """The place of the lowest set bit of a number that is not 0. In a kernel it is one instruction.

    >>> trailing_zeros(0b101000)
    3
    """
    return (int(bits) & -int(bits)).bit_length() - 1
