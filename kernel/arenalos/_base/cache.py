"""The one cache for what is worked out from an arena."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

Value = TypeVar("Value")

_EMPTY: Mapping[Hashable, Any] = {}


class Cache:
    """The latest few values of each kind. It pickles and copies as an empty one.

    There is no lock, which a fork could leave held. Each kind's dict is replaced and never
    changed, so threads that race may build a value twice, and come to no harm.

    >>> cache = Cache()
    >>> [cache.get("square", n, lambda: n * n, most=2) for n in (1, 2, 3)]
    [1, 4, 9]
    >>> cache.peek("square", 1), cache.peek("square", 2)
    (None, 4)
    """

    __slots__ = ("_kinds",)

    def __init__(self) -> None:
        self._kinds: dict[str, Mapping[Hashable, Any]] = {}

    def get(self, kind: str, key: Hashable, build: Callable[[], Value], *, most: int = 8) -> Value:
        """The value under `key`, built if it is not here. Only `most` of its kind stay."""
        value = self._kinds.get(kind, _EMPTY).get(key)
        if value is None:
            value = build()
            self._kinds[kind] = dict([*self._kinds.get(kind, _EMPTY).items(), (key, value)][-most:])
        return value

    def peek(self, kind: str, key: Hashable = None) -> Any:
        """The value under `key`, or None if it is not here."""
        return self._kinds.get(kind, _EMPTY).get(key)

    def __reduce__(self) -> tuple[type[Cache], tuple[()]]:
        return Cache, ()
