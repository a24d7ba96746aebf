"""Structures that exist only while compiling.

To LLVM, an array is a structure of seven or more scalars, and a tuple of arrays is a structure of
those. Numba takes one apart and puts it together again at every call and every access, which makes
up over half of the instructions that it emits. Here a structure is only a note of where its parts
are, and an instruction is emitted for a part when that part is used.
"""

from __future__ import annotations

import functools
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
SLOT = ir.IntType(64)
"""In memory, each scalar of a structure has one slot, whatever its own size."""


class _Assembled(ir.Value):  # type: ignore[misc]
    """A structure that is `base`, with some of its parts replaced."""

    def __init__(self, base: Any, parts: dict[int, Any]) -> None:
        self.type, self.base, self.parts = base.type, base, parts


class Stored(ir.Value):  # type: ignore[misc]
    """A structure that lies in slots from `start` on, which do not change while it is in use."""

    def __init__(self, kind: Any, slots: Any, start: int = 0) -> None:
        self.type, self.slots, self.start = kind, slots, start


def _is_structure(kind: Any) -> bool:
    return isinstance(kind, ir.LiteralStructType | ir.ArrayType)


@functools.cache
def slot_starts(kind: Any) -> tuple[int, ...]:
    """The first slot of each part of a structure, and last the number of its slots."""
    starts = [0]
    for part in kind.elements:
        starts.append(starts[-1] + (slot_starts(part)[-1] if _is_structure(part) else 1))
    return tuple(starts)


class Builder(ir.IRBuilder):  # type: ignore[misc]
    """Emits nothing for putting a part in a structure, and the least for taking one out."""

    def insert_value(self, whole: Any, part: Any, index: Any, name: str = "") -> Any:
        first, *deeper = index if isinstance(index, tuple | list) else [index]
        if deeper:
            part = self.insert_value(self.extract_value(whole, first), part, deeper)
        if part.type != whole.type.elements[first]:
            raise TypeError(f"cannot put {part.type} at {first} in {whole.type}")
        if isinstance(whole, _Assembled):
            return _Assembled(whole.base, whole.parts | {first: part})
        return _Assembled(whole, {first: part})

    def extract_value(self, whole: Any, index: Any, name: str = "") -> Any:
        if isinstance(index, tuple | list):
            return functools.reduce(self.extract_value, index, whole)
        if isinstance(whole, _Assembled):
            part = whole.parts.get(index)
            return self.extract_value(whole.base, index) if part is None else part
        if not isinstance(whole, Stored):
            return super().extract_value(whole, index)
        kind, start = whole.type.elements[index], whole.start + slot_starts(whole.type)[index]
        if _is_structure(kind):
            return Stored(kind, whole.slots, start)
        return self.load(self._slot(whole.slots, start, kind))

    def store(self, value: Any, pointer: Any, align: int | None = None) -> Any:
        return super().store(self._real(value), pointer, align)

    def select(self, condition: Any, yes: Any, no: Any, *more: Any, **keywords: Any) -> Any:
        return super().select(condition, self._real(yes), self._real(no), *more, **keywords)

    def call(self, function: Any, arguments: Any, *more: Any, **keywords: Any) -> Any:
        return super().call(function, list(map(self._real, arguments)), *more, **keywords)

    def phi(self, *arguments: Any, **keywords: Any) -> Any:
        node = super().phi(*arguments, **keywords)

        def add_incoming(value: Any, block: Any) -> None:
            with self.goto_block(block):
                node.incomings.append((self._real(value), block))

        node.add_incoming = add_incoming
        return node

    def stored(self, whole: Any) -> Stored:
        """The structure in slots: those that it has, or else new ones on the stack."""
        if isinstance(whole, Stored):
            return whole
        count = slot_starts(whole.type)[-1]
        with self.goto_entry_block():
            slots = self.bitcast(self.alloca(ir.ArrayType(SLOT, count)), SLOT.as_pointer())
        for number, scalar in enumerate(self._scalars(whole)):
            self.store(scalar, self._slot(slots, number, scalar.type))
        return Stored(whole.type, slots)

    def address_of(self, whole: Any) -> Any:
        """A pointer to the structure's first slot."""
        stored = self.stored(whole)
        return self._slot(stored.slots, stored.start, SLOT)

    def _slot(self, slots: Any, number: int, kind: Any) -> Any:
        pointer = self.gep(slots, [SLOT(number)], inbounds=True) if number else slots
        return self.bitcast(pointer, kind.as_pointer())

    def _scalars(self, value: Any) -> list[Any]:
        if not _is_structure(value.type):
            return [value]
        parts = cgutils.unpack_tuple(self, value, len(value.type.elements))
        return [scalar for part in parts for scalar in self._scalars(part)]

    def _real(self, value: Any) -> Any:
        """`value`, as something that an instruction can take."""
        if not isinstance(value, _Assembled | Stored):
            return value
        whole = value.type(ir.Undefined)
        for index in range(len(value.type.elements)):
            whole = super().insert_value(whole, self._real(self.extract_value(value, index)), index)
        return whole


class ArrayFields:
    """Numba's view of an array's fields, without the copy to the stack that its own makes."""

    _FIELDS = "meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides"

    def __init__(self, builder: Builder, value: Any, full_view: Any) -> None:
        vars(self).update(_builder=builder, _value=value, _made_in=builder.block, _full=full_view)

    def __getattr__(self, field: str) -> Any:
        if field not in self._FIELDS:
            return getattr(self._full(value=self._value), field)
        return self._builder.extract_value(self._value, self._FIELDS.index(field))

    def __setattr__(self, field: str, part: Any) -> None:
        if self._builder.block is not self._made_in:
            raise TypeError(f"an array's {field} cannot be changed on some paths only")
        changed = self._builder.insert_value(self._value, part, self._FIELDS.index(field))
        vars(self)["_value"] = changed

    def _getvalue(self) -> Any:
        return self._value
