"""From a typed function to LLVM's instructions, in as few as will do.

Numba gives each variable a place on the stack and passes each array as its seven or more fields,
then leaves LLVM to undo both. Here a variable that is assigned once is just its value, and whatever
holds an array is passed to a helper as one pointer.
"""

from __future__ import annotations

import collections
import copy
import functools
from operator import mul
from types import FunctionType
from typing import Any

from numba.core import analysis, cgutils, imputils, ir, lowering
from numba.core import types as numba_types
from numba.core.runtime.context import NRTContext
from numba.np.arrayobj import load_item, make_array, store_item

from arenalos._jit.compiler.aggregates import SLOT, ArrayFields, Builder, Stored, slot_starts
from arenalos._jit.compiler.builtins import in_place
from arenalos._jit.compiler.entry import entry_module
from arenalos._jit.compiler.inference import Helper
from arenalos._jit.compiler.linking import Link
from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
types: Any = numba_types  # its stubs are incomplete


@functools.cache
def _goes_by_pointer(kind: Any) -> bool:
    """Whether this is an array, or a tuple with arrays and with nothing too large for a slot."""
    if not isinstance(kind, types.BaseTuple):
        return isinstance(kind, types.Array)
    return any(map(_goes_by_pointer, kind)) and all(map(_fits_slots, kind))


def _fits_slots(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_fits_slots, kind))
    return isinstance(kind, types.Array | types.Integer | types.Float | types.Boolean)


def _as_passed(description: Any) -> Any:
    """A helper's description, with the types that its arguments are passed as."""
    passed, pointer = copy.copy(description), types.CPointer(types.int64)
    passed.argtypes = tuple(pointer if _goes_by_pointer(k) else k for k in description.argtypes)
    return passed


@functools.cache
def _typed(typer: Any, operator: Any, kinds: tuple[Any, ...]) -> tuple[Any, Any]:
    """An operator's type, and its signature for these operands."""
    function = typer.resolve_value_type(operator)
    return function, function.get_call_type(typer, kinds, {})


def _assigned_once(blocks: Any, graph: Any) -> set[str]:
    """The variables with one assignment, which every path passes before it reads them."""
    homes = collections.defaultdict(list)
    for label, block in blocks.items():
        for assignment in block.find_insts(ir.Assign):
            homes[assignment.target.name].append(label)
    names = {name for name, labels in homes.items() if len(labels) == 1}
    dominators = graph.dominators()
    for label, read in analysis.compute_use_defs(blocks).usemap.items():
        before = dominators.get(label, set()) - {label}
        names -= {name for name in read & names if homes[name][0] not in before}
    return names


class _References(NRTContext):  # type: ignore[misc]
    """Counts references without taking out an array's other fields, or a tuple's numbers."""

    def get_meminfos(self, builder: Any, kind: Any, value: Any) -> Any:
        if type(kind) is types.Array:
            return [(types.MemInfoPointer(kind.dtype), builder.extract_value(value, 0))]
        if not isinstance(kind, types.BaseTuple):
            return super().get_meminfos(builder, kind, value)
        return [
            found
            for number, part in enumerate(kind)
            if not isinstance(part, types.Number | types.Boolean)
            for found in self.get_meminfos(builder, part, builder.extract_value(value, number))
        ]


class KernelLowering(lowering.Lower):  # type: ignore[misc]
    """Lowers a kernel, which takes its own arguments as Numba's callers pass them."""

    builder: Any

    def init(self) -> None:
        self._singly_assigned_vars: set[str] = set()  # Numba's own, for one block at a time
        self._blk_local_varmap: dict[str, Any] = {}
        self._graph = analysis.compute_cfg_from_blocks(self.func_ir.blocks)
        self._once = _assigned_once(self.func_ir.blocks, self._graph)
        self._values: dict[str, Any] = {}
        self._borrowed: set[str] = set()
        self._passed = {
            argument.name
            for block in self.blocks.values()
            for call in block.find_exprs("call")
            if isinstance(self.typeof(call.func.name), Helper)
            for argument in call.list_vars()
        }
        self.context.make_array = _array_view
        self.context.nrt = _References(self.context, self.context.enable_nrt)

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.builder = Builder(self.entry_block)

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        self.library.add_ir_module(entry_module(self.context, self.fndesc, self.env, release_gil))

    def lower_function_body(self) -> Any:
        """Lower each block after those that lead to it, so that every value is made before use."""
        order = self._graph.topo_order()
        for label in order:
            self.blkmap[label] = self.function.append_basic_block(f"B{label}")
        self.pre_lower()
        entry = self.builder.block
        for label in order:
            self.builder.position_at_end(self.blkmap[label])
            self.lower_block(self.blocks[label])
        self.post_lower()
        return entry

    def lower_block(self, block: Any) -> None:
        self._cur_ir_block, counting = block, self.context.enable_nrt
        for statement in block.body:
            self.loc = statement.loc
            if isinstance(statement, ir.Assign):
                name = statement.target.name
                if counting and self._borrows(statement):
                    self._borrowed.add(name)
                    self.context.enable_nrt = False
                self.storevar(self.lower_assign(self.typeof(name), statement), name)
                self.context.enable_nrt = counting
            else:
                self.lower_inst(statement)

    def _borrows(self, assignment: Any) -> bool:
        """Whether it only names, takes apart or regroups what the caller holds references to."""
        value = assignment.value
        if assignment.target.name not in self._once:
            return False
        if isinstance(value, ir.Var):
            return value.name in self._borrowed
        if not isinstance(value, ir.Expr):
            return isinstance(value, ir.Arg)
        if value.op in ("getattr", "static_getitem", "exhaust_iter"):
            regroups = isinstance(self.typeof(value.value.name), types.BaseTuple)
        elif value.op == "call":
            regroups = isinstance(self.typeof(value.func.name), types.NamedTupleClass)
        else:
            regroups = value.op == "build_tuple"
        return regroups and not any(self._counts_references(v.name) for v in value.list_vars())

    def _counts_references(self, name: str) -> bool:
        if not self.context.enable_nrt or name in self._borrowed:
            return False
        return self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo()

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name not in self._once or self._counts_references(name):
            self._values.pop(name, None)
            super().storevar(value, name, argidx)
        if name in self._once:
            is_passed = name in self._passed and _goes_by_pointer(self.typeof(name))
            self._values[name] = self.builder.stored(value) if is_passed else value

    def loadvar(self, name: str) -> Any:
        return self._values[name] if name in self._values else super().loadvar(name)

    def delvar(self, name: str) -> None:
        if self._counts_references(name):
            super().delvar(name)

    def lower_assign(self, kind: Any, assignment: Any) -> Any:
        if isinstance(kind, Helper | types.Function | types.Module):
            return self.context.get_dummy_value()
        return super().lower_assign(kind, assignment)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, typed: Any) -> Any:
        if (pointer := self._item_pointer(array, index, typed)) is None:
            return super().lower_getitem(kind, expression, array, index, typed)
        item = load_item(self.context, self.builder, typed.args[0], pointer)
        return self.context.cast(self.builder, item, typed.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, typed: Any) -> None:
        is_number = isinstance(self.typeof(value.name), types.Number | types.Boolean)
        if not is_number or (pointer := self._item_pointer(array, index, typed)) is None:
            super().lower_setitem(array, index, value, typed)
            return
        given = self._cast_var(value, typed.args[2])
        item = self.context.cast(self.builder, given, typed.args[2], typed.args[0].dtype)
        store_item(self.context, self.builder, typed.args[0], item, pointer)

    def _item_pointer(self, array: Any, index: Any, typed: Any) -> Any:
        """The address of one number in an array, or None for any other kind of indexing."""
        context, builder, (kind, index_kind, *_) = self.context, self.builder, typed.args
        axes = index_kind if isinstance(index_kind, types.BaseTuple) else [index_kind]
        if type(self.typeof(array.name)) is not types.Array or len(axes) != kind.ndim:
            return None
        if not all(isinstance(axis, types.Integer) for axis in axes):
            return None
        if not isinstance(kind.dtype, types.Number | types.Boolean):
            return None
        given, view = self._cast_var(index, index_kind), context.make_array(kind)
        parts = cgutils.unpack_tuple(builder, given, len(axes)) if axes is index_kind else [given]
        indices = [
            context.cast(builder, *each, types.intp) for each in zip(parts, axes, strict=True)
        ]
        return cgutils.get_item_pointer(
            context,
            builder,
            kind,
            view(context, builder, self.loadvar(array.name)),
            indices,
            wraparound=any(axis.signed for axis in axes),
            boundscheck=context.enable_boundscheck,
        )

    def lower_binop(self, kind: Any, expression: Any, operator: Any) -> Any:
        """As Numba's, which first tries three forms for constants, that only `**` has."""
        signature = self.fndesc.calltypes[expression]
        names, kinds = (expression.lhs, expression.rhs), signature.args
        if operator.__name__.endswith("pow"):
            if expression.static_rhs != 2 or not isinstance(kinds[0], types.Number):
                return super().lower_binop(kind, expression, operator)
            operator, names, kinds = mul, (names[0],) * 2, (signature.return_type,) * 2
        operands = map(self._cast_var, names, kinds)
        typed = _typed(self.context.typing_context, operator, kinds)
        result = self.context.get_function(*typed)(self.builder, tuple(operands))
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def _lower_call_normal(self, function: Any, call: Any, signature: Any) -> Any:
        builtin = in_place(self.context.typing_context, function, signature.args)
        if builtin and signature.pysig is None:
            values = self.fold_call_args(function, signature, call.args, call.vararg, call.kws)
            return builtin.emit(self.context, self.builder, values)
        if not isinstance(function, Helper):
            return super()._lower_call_normal(function, call, signature)
        context, builder, callee = self.context, self.builder, function.versions[signature.args]
        values = self.fold_call_args(function, signature, call.args, call.vararg, call.kws)
        if not isinstance(function.function, FunctionType):
            link, elsewhere = Link(function.function, signature.args), copy.copy(callee.fndesc)
            elsewhere.mangled_name = link.symbol
            self.library._reload_init.add(link)
            return imputils.user_function(elsewhere, [])(context, builder, signature, values)
        values = [
            builder.address_of(value) if _goes_by_pointer(kind) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        self.library.add_helper(callee.library)
        passed = _as_passed(callee.fndesc)
        declared = context.declare_function(builder.module, passed)
        # Numba's convention: the result and any exception go through the first two arguments.
        result = cgutils.alloca_once(builder, declared.args[0].type.pointee)
        arguments = context.get_arg_packer(passed.argtypes).as_arguments(builder, values)
        status = builder.call(declared, [result, self.function.args[1], *arguments])
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, status.type(0))):
            builder.ret(status)
        value = context.get_returned_value(builder, signature.return_type, builder.load(result))
        if not callee.target_context.enable_nrt:
            self.incref(signature.return_type, value)  # the helper counted none for its result
        return value


class HelperLowering(KernelLowering):
    """Lowers a helper, which takes each array, or tuple of arrays, as a pointer to its fields."""

    def setup_function(self, description: Any) -> None:
        if isinstance(description.restype, types.Optional):
            raise TypeError(f"{description.qualname} returns None on some paths only")
        super().setup_function(_as_passed(description))

    def extract_function_arguments(self) -> list[Any]:
        passed = _as_passed(self.fndesc).argtypes
        self.fnargs = self.call_conv.decode_arguments(self.builder, passed, self.function)
        for number, kind in enumerate(self.fndesc.argtypes):
            if _goes_by_pointer(kind):
                pointer, structure = self.fnargs[number], self.context.get_value_type(kind)
                self.fnargs[number] = Stored(structure, pointer)
                if not self.fndesc.inline:  # so that LLVM may read a field once, before a loop
                    pointer.add_attribute("noalias")
                    pointer.attributes.align = SLOT.width // 8
                    pointer.attributes.dereferenceable = (
                        SLOT.width // 8 * slot_starts(structure)[-1]
                    )
        return self.fnargs


@functools.cache
def _array_view(kind: Any) -> Any:
    """In place of `context.make_array`, which makes a new class to view an array at every call."""
    full = make_array(kind)

    def view(context: Any, builder: Any, value: Any = None, ref: Any = None) -> Any:
        full_view = functools.partial(full, context, builder, ref=ref)
        if value is None or type(kind) is not types.Array or not isinstance(builder, Builder):
            return full_view(value=value)
        return ArrayFields(builder, value, full_view)

    return view
