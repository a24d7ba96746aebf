"""Values that are worked out once from an owner that never changes, such as an arena.

Nothing here takes a lock, which a fork could leave held. A value is built apart and then published
whole, so threads that race may each build it, and come to no harm. In return, nobody may change a
value once it has been published, or rely on its still being there.

The values live in the owner's `__dict__`, in one store for each basis, and die with the owner. When
an owner is made by changing another, `hand_on` lets the two share the stores that still hold.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, TypeVarTuple

__all__ = ["Basis", "Derived", "derived", "hand_on", "lazy"]

Owner = TypeVar("Owner")
Value = TypeVar("Value")
Key = TypeVarTuple("Key")

_clock = itertools.count()


class Basis:
    """The part of an owner that some derived values depend on, such as an arena's structure.

    Each basis of one kind of owner needs a name of its own.
    """

    def __init__(self, name: str) -> None:
        self.attribute = f"_derived_from_{name}"


WHOLE = Basis("whole")
"""All of the owner. A value with this basis is never handed on."""


_Entry = list[Any]  # a value, and the tick of `_clock` at which it was last asked for
_NOTHING: dict[Any, Any] = {}


class _Store(dict["Derived[Any, *tuple[Any, ...], Any]", dict[Hashable, _Entry]]):
    """The values that share one basis. It pickles and copies as an empty one."""

    def __reduce__(self) -> tuple[type[_Store], tuple[()]]:
        return _Store, ()


class Derived(Generic[Owner, *Key, Value]):
    """A function of an owner and of some hashable arguments, whose results the owner keeps."""

    def __init__(self, build: Callable[[Owner, *Key], Value], basis: Basis, most: int) -> None:
        self.basis, self._build, self._most = basis, build, most
        functools.update_wrapper(self, build, updated=())

    def __call__(self, owner: Owner, *key: *Key) -> Value:
        store = owner.__dict__.get(self.basis.attribute)
        if store is None:
            store = _store(owner, self.basis.attribute)
        elif self in store and (entry := store[self].get(key)):
            entry[1] = next(_clock)
            return entry[0]
        built: _Entry = [self._build(owner, *key), next(_clock)]
        first: dict[Hashable, _Entry] = {key: built}
        if store.setdefault(self, first) is first:
            return built[0]
        entries = store[self].copy()  # since other threads may be reading
        value: Value = entries.setdefault(key, built)[0]  # another may have been quicker
        if len(entries) > self._most:
            del entries[min(entries, key=lambda each: entries[each][1])]
        store[self] = entries
        return value

    def peek(self, owner: Owner, *key: *Key) -> Value | None:
        """The value if it has been built, and otherwise None."""
        entry = _store(owner, self.basis.attribute).get(self, _NOTHING).get(key)
        if entry is None:
            return None
        entry[1] = next(_clock)
        return entry[0]


class derived:
    """Declare a function of an owner as a derived value: its results are kept with the owner.

    Args:
        basis: What the value depends on. By default that is all of the owner, so a changed owner
            builds it again. With a narrower basis it must not refer to the owner, since other
            owners get it too.
        most: How many results are kept, for different arguments. The least recently used goes.

    >>> class Yard:
    ...     side = 3
    >>> @derived(most=2)
    ... def volume(yard, height):
    ...     return yard.side**2 * height
    >>> yard = Yard()
    >>> [volume(yard, height) for height in (1, 2, 1, 3)]
    [9, 18, 9, 27]
    >>> volume.peek(yard, 1), volume.peek(yard, 2)
    (9, None)
    """

    def __init__(self, basis: Basis = WHOLE, *, most: int = 8) -> None:
        self._basis, self._most = basis, most

    def __call__(self, build: Callable[[Owner, *Key], Value]) -> Derived[Owner, *Key, Value]:
        return Derived(build, self._basis, self._most)


def hand_on(old: object, new: object, unchanged: Iterable[Basis]) -> None:
    """Let `new` share with `old` the values of each basis that is known to be the same in both.

    The two then share what either builds later, too. Every other value is dropped.
    """
    for basis in unchanged:
        new.__dict__[basis.attribute] = _store(old, basis.attribute)


def _store(owner: object, attribute: str) -> _Store:
    """The owner's store for one basis, made if there is none."""
    store: _Store = owner.__dict__.setdefault(attribute, _Store())
    return store


if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy(functools.cached_property):
        """A derived value that takes no arguments, as a property.

        Python 3.11's `cached_property` takes one lock for all instances. With this one, threads
        that race all get the first value to be finished.
        """

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
