"""The passes that compile a marked function."""

from __future__ import annotations

import gc
from types import CodeType, FunctionType
from typing import Any

from numba.core import compiler, compiler_machinery, ir, ir_utils, ssa, typed_passes, untyped_passes
from numba.core import types as numba_types
from numba.core.registry import cpu_target

from arenalos._jit.compiler import (
    aggregates,
    builtins,
    entry,
    inference,
    libraries,
    linking,
    lowering,
)
from arenalos._jit.digest import digest, this_module
from arenalos._jit.marks import mark_of

COMPILER_DIGEST = digest(
    this_module(),
    [
        part.MODULE_DIGEST
        for part in (aggregates, builtins, entry, inference, libraries, linking, lowering)
    ],
)
types: Any = numba_types  # its stubs are incomplete

_UNUSED_PASSES = {
    "with_lifting", "inline_inlinables", "find_literally", "literal_unroll", "LiteralPropagation",
    "inline_overloads", "nopython_rewrites", "annotate_types", "dump_parfor_diagnostics",
    "ir_processing",
}  # fmt: skip
"""They serve `with`, `literal_unroll`, Numba's own inlining and the fusing of array expressions.
Kernels use none of those. What `ir_processing` works out, later passes work out again."""


def _unused_passes(function: FunctionType, counts_references: bool) -> set[str]:
    unused = set(_UNUSED_PASSES)
    if not any(isinstance(constant, CodeType) for constant in function.__code__.co_consts):
        unused.add("inline_closure_likes")
    if not counts_references:
        unused.add("ir_legalization")  # it marks where each variable's reference ends
    return unused


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "arenalos_lowering"

    @property
    def lowering_class(self) -> Any:
        def lowering_for(context: Any, library: Any, *more: Any, **keywords: Any) -> Any:
            is_kernel = isinstance(library, libraries.KernelLibrary)
            kind = lowering.KernelLowering if is_kernel else lowering.HelperLowering
            return kind(context, library, *more, **keywords)

        return lowering_for

    def run_pass(self, state: Any) -> bool:
        mark = mark_of(state.func_id.func)
        if mark and not mark.negative_indices:
            # An unsigned index is spared the test for one that counts from the end.
            for node, signature in list(state.calltypes.items()):
                access = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
                if access and isinstance(signature.args[0], types.Array):
                    array, index, *value = signature.args
                    del state.calltypes[node]
                    state.calltypes[node] = signature.replace(
                        args=(array, _unsigned(index), *value)
                    )
        return super().run_pass(state)


def _go_on_with(function: Any, state: Any) -> bool:
    """End a pass that has rewritten the function."""
    state.func_ir, function._definitions = function, ir_utils.build_definitions(function.blocks)
    return True


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _SingleAssignment(untyped_passes.ReconstructSSA):  # type: ignore[misc]
    """As Numba's pass, which then works out each variable's lifetime, that no next pass reads."""

    _name = "arenalos_single_assignment"

    def run_pass(self, state: Any) -> bool:
        return _go_on_with(ssa.reconstruct_ssa(state.func_ir), state)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _StripPhis(typed_passes.PreLowerStripPhis):  # type: ignore[misc]
    """Likewise, for the pass that undoes it."""

    _name = "arenalos_strip_phis"

    def run_pass(self, state: Any) -> bool:
        return _go_on_with(self._strip_phi_nodes(state.func_ir), state)


_OWN_PASSES = {
    typed_passes.PreLowerStripPhis: _StripPhis,
    typed_passes.NativeLowering: _Lowering,
    untyped_passes.ReconstructSSA: _SingleAssignment,
}


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """Numba's `pipeline_class` for a kernel, and the compiler of its helpers."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.typingctx = _TYPER
        if state.library is None:
            generator = state.targetctx.codegen()
            state.library = libraries.KernelLibrary(generator, state.func_id.func_qualname)
            state.library.enable_object_caching()
        (manager,) = super().define_pipelines()
        unused = _unused_passes(state.func_id.func, state.flags.nrt)
        manager.passes = [
            (_OWN_PASSES.get(step, step), description)
            for step, description in manager.passes
            if step._name not in unused
        ]
        manager._ENFORCING = False  # or it analyses the function again after each pass
        manager.finalize()
        return [manager]


def _compile_callee(function: Any, kinds: tuple[Any, ...]) -> Any:
    """Compile a function that jitted code calls: a helper to instructions, a kernel all the way."""
    if not isinstance(function, FunctionType):
        return linking.Link(function, kinds)()
    mark, context = mark_of(function), cpu_target.target_context
    role = mark.role if mark else None
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = role == "kernel", role == "inline", "numpy"
    library = libraries.HelperLibrary(
        context.codegen(), function.__qualname__, noinline=role == "noinline"
    )
    done = KernelCompiler(_TYPER, context, library, kinds, None, flags, {}).compile_extra(function)
    done.fndesc.typemap = done.fndesc.calltypes = None  # so that the function's whole tree can go
    done = done._replace(metadata=None)
    gc.collect(0)  # That tree has cycles. It is far quicker to free while it is still in the cache.
    return done


_TYPER = inference.Typer(cpu_target.typing_context, _compile_callee)
