"""The way from Python into a kernel.

Numba's own entry checks every argument again, and allocates a reference count for each array. A
kernel here takes dozens of arrays and numbers, so on a small job that is a tenth of the time. But
the dispatcher chose this version by the arguments' exact types, and the caller holds them until it
returns. So this entry only reads their fields.
"""

from __future__ import annotations

import functools
from typing import Any

from llvmlite import ir
from numba.core import callwrapper, cgutils
from numba.core import types as numba_types

from arenalos._jit.compiler.aggregates import Builder
from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
types: Any = numba_types  # its stubs are incomplete

_DATA, _SHAPE, _STRIDES = 0, 2, 3  # the words after an array's header, in NumPy's binary interface


def entry_module(context: Any, description: Any, environment: Any, release_gil: bool) -> Any:
    """The module with the function by which Python calls a kernel."""
    module = context.create_module("wrapper")
    kind = context.call_conv.get_function_type(description.restype, description.argtypes)
    kernel = ir.Function(module, kind, description.llvm_func_name)
    is_plain = all(map(_is_plain, description.argtypes))
    entry = _Entry if is_plain else callwrapper.PyCallWrapper
    entry(context, module, kernel, description, environment, None, release_gil).build()
    return module


def _is_plain(kind: Any) -> bool:
    """Whether a type is made of arrays and numbers alone."""
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_plain, kind))
    return type(kind) is types.Array or isinstance(
        kind, types.Number | types.Boolean | types.NoneType
    )


class _Entry(callwrapper.PyCallWrapper):  # type: ignore[misc]
    """Arrays get a reference count only if the kernel returns one, which may be part of them."""

    def build_wrapper(self, _: Any, first: Any, closure: Any, given: Any, keywords: Any) -> None:
        context, kinds, result = self.context, self.fndesc.argtypes, self.fndesc.restype
        builder = self._builder = Builder(first.block)
        api = self._api = context.get_python_api(builder)
        self._is_counted = context.data_model_manager[result].contains_nrt_meminfo()
        environment = self.get_env(api, builder)
        arguments = self._items(kinds, given)
        with builder.if_then(api.c_api_error(), likely=False):  # a number was too large
            self._let_go(arguments)
            builder.ret(api.get_null_object())
        state = api.save_thread() if self.release_gil else None
        status, value = context.call_conv.call_function(
            builder, self.func, result, kinds, arguments, attrs=("noinline",)
        )
        if self.release_gil:
            api.restore_thread(state)
        self._let_go(arguments)
        with builder.if_then(status.is_ok, likely=True):
            with builder.if_then(status.is_none):
                api.return_none()
            builder.ret(self._returned(value, environment))
        context.call_conv.raise_error(builder, api, status)
        builder.ret(api.get_null_object())

    def _returned(self, value: Any, environment: Any) -> Any:
        """A result as a Python object.

        Numba would call Python to unpickle the class of each array in it. This has the classes
        kept with the kernel's other constants.
        """
        api = self.context.get_python_api(self._builder)

        def constant(number: int) -> Any:
            api.incref(found := environment.read_const(number))
            return found

        api.serialize_object, api.unserialize = environment.add_const, constant
        return api.from_native_return(self._simplified_return_type(), value, environment)

    def _let_go(self, arguments: list[Any]) -> None:
        if self._is_counted:
            for kind, argument in zip(self.fndesc.argtypes, arguments, strict=True):
                self.context.nrt.decref(self._builder, kind, argument)

    def _word(self, start: Any, offset: int, number: int, kind: Any) -> Any:
        """Load the word with a number, counting from `offset` bytes after the pointer `start`."""
        offset += number * self.context.get_abi_sizeof(cgutils.intp_t)
        place = self._builder.gep(start, [cgutils.intp_t(offset)], inbounds=True)
        return self._builder.load(self._builder.bitcast(place, kind.as_pointer()))

    def _items(self, kinds: Any, given: Any) -> list[Any]:
        """The values of a Python tuple's items."""
        return [
            self._value(kind, self._word(given, tuple.__basicsize__, number, given.type))
            for number, kind in enumerate(kinds)
        ]

    def _value(self, kind: Any, given: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self._whole(self.context.get_value_type(kind), self._items(kind, given))
        if isinstance(kind, types.Array):
            return self._array(kind, given)
        if kind == types.int64:
            return self._api.long_as_longlong(given)
        return self._api.to_native_value(kind, given).value

    def _array(self, kind: Any, given: Any) -> Any:
        structure, whole = self.context.get_value_type(kind), cgutils.intp_t
        counted, _, _, _, pointer, axes, _ = structure.elements
        data, shape, strides = (
            self._word(given, object.__basicsize__, number, given.type)
            for number in (_DATA, _SHAPE, _STRIDES)
        )
        lengths = [self._word(shape, 0, axis, whole) for axis in range(kind.ndim)]
        steps = [self._word(strides, 0, axis, whole) for axis in range(kind.ndim)]
        count = counted(None)
        if self._is_counted:
            count = self._api.nrt_meminfo_new_from_pyobject(data, given)
        fields = (
            count,
            given,
            functools.reduce(self._builder.mul, lengths or [whole(1)]),
            whole(self.context.get_abi_sizeof(pointer.pointee)),
            self._builder.bitcast(data, pointer),
            self._whole(axes, lengths),
            self._whole(axes, steps),
        )
        return self._whole(structure, fields)

    def _whole(self, structure: Any, parts: Any) -> Any:
        whole = structure(ir.Undefined)
        for number, part in enumerate(parts):
            whole = self._builder.insert_value(whole, part, number)
        return whole
