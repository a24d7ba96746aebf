"""Numba's compiler, adjusted for kernels made of many small functions.

Numba optimises each function and makes machine code of it, then does both again inside every
caller. Here both are left to the kernel at the top, which cuts compiling by a third. The classes
only override and add: if Numba renames a method, code is slower and its results are the same.
"""

from __future__ import annotations

from typing import Any

from numba.core import codegen, compiler, compiler_machinery, ir, typed_passes
from numba.core import types as numba_types

from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()
types: Any = numba_types  # its stubs are incomplete


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    attribute = "nounwind"  # true of all, and llvmlite writes no alignment without some attribute

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and function.name.startswith("_ZN8arenalos"):
                function.attributes.alignstack = 32  # or vectors are spilled across cache lines
                function.attributes.add(self.attribute)
        super().add_ir_module(module)


class _HelperLibrary(_Library):
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy that callers link
        self._finalized = False
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _NoinlineLibrary(_HelperLibrary):
    attribute = "noinline"


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"  # so that unused arguments can go
        super()._optimize_final_module()


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Spares each array access the test for an index that counts from the end."""

    _name = "arenalos_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            access = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if access and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


_LIBRARIES = {
    "kernel": _KernelLibrary,
    "helper": _HelperLibrary,
    "inline": _HelperLibrary,
    "noinline": _NoinlineLibrary,
}


def pipeline(role: str, negative_indices: bool) -> type[Any]:
    """The `pipeline_class` for a `kernel`, a `helper` or a `noinline` helper."""

    class Compiler(compiler.Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            state = self.state
            state.library = _LIBRARIES[role](state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
            managers = super().define_pipelines()
            if not negative_indices:
                managers[0].add_pass_after(_UnsignedIndices, typed_passes.NopythonRewrites)
                managers[0].finalize()
            return managers

    return Compiler


def widened(kind: Any) -> Any:
    """Left alone, Numba compiles a helper again for each constant and each width of integer."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind
