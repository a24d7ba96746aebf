"""The labels of many positions, held as a saved matrix holds them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import read_only
from arenalos._base.derived import lazy


class Labels(Sequence[str]):
    """Labels in one array. Python's strings cost ten times as much, so they wait until read."""

    def __init__(self, text: NDArray[np.str_]) -> None:
        self._text = read_only(text)

    @lazy
    def strings(self) -> tuple[str, ...]:
        return tuple(self._text.tolist())

    def __len__(self) -> int:
        return len(self._text)

    def __getitem__(self, index: Any) -> Any:
        return self.strings[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.str_]:
        return np.array(self._text, dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.strings,)
