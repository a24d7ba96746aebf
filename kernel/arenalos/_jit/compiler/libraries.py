"""Optimising and linking.

Numba optimises each function and makes machine code of it, then does both again inside every
caller. Here a helper is only tidied, and the rest is left to the kernel at the top.
"""

from __future__ import annotations

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import codegen

from arenalos._jit.digest import this_module

MODULE_DIGEST = this_module()


class HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's instructions, and the helpers that it calls."""

    def __init__(self, generator: Any, name: str, *, noinline: bool = False) -> None:
        super().__init__(generator, name)
        # Every function is `nounwind`, and llvmlite writes no alignment without some attribute.
        self._attribute = "noinline" if noinline else "nounwind"
        self.helpers: dict[HelperLibrary, None] = {}  # an ordered set, with their helpers too

    def add_helper(self, helper: HelperLibrary) -> None:
        """Note that this function calls `helper`."""
        self.helpers |= {helper: None} | helper.helpers
        self._reload_init |= helper._reload_init  # the kernels that it calls

    def add_ir_module(self, module: Any) -> None:
        for function in filter(_is_defined, module.functions):
            if module.name == "wrapper":
                # It only reads the arguments from Python, once a call. Optimising it would double
                # the compiling of a small kernel.
                function.attributes.add("noinline")
                function.attributes.add("optnone")
            else:
                function.attributes.alignstack = 32  # or vectors are spilled across cache lines
                function.attributes.add(self._attribute)
                _keep_loops_rolled(function)
        super().add_ir_module(module)
        for function in module.functions:  # break the cycles, to spare the garbage collector
            for block in function.blocks:
                vars(block).clear()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class KernelLibrary(HelperLibrary):
    """A kernel, into which all its helpers are linked."""

    def finalize(self) -> None:
        self._exported = {each.name for each in filter(_is_defined, self._final_module.functions)}
        for helper in self.helpers:
            self._final_module.link_in(helper._final_module, preserve=True)
            self._linking_libraries += helper._linking_libraries
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in filter(_is_defined, self._final_module.functions):
            if function.name not in self._exported:
                function.linkage = "internal"  # so that it goes once it is inlined
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _keep_loops_rolled(function: Any) -> None:
    """Tell LLVM to unroll only the loops whose count is a constant.

    Most others run only a few times, and their copies add a fifteenth to the compiling.
    """
    module, passed = function.module, set()
    hint = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    loop = ir.MDValue(module, [hint], name=str(len(module.metadata)))
    loop.operands = loop, hint  # LLVM knows a loop's hints by their naming themselves first
    for block in function.blocks:
        passed.add(id(block))
        if not passed.isdisjoint(map(id, block.terminator.operands)):
            block.terminator.set_metadata("llvm.loop", loop)


def _is_defined(function: Any) -> bool:
    return not function.is_declaration
