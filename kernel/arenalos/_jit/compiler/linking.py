"""Calls from one kernel to another.

Numba would copy the callee into its caller, and optimise it again: seconds, for a tracer. Here the
callee is compiled and cached by itself, and the caller refers to it by a name that is the same in
every process.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import llvmlite.binding as llvm

from arenalos._jit.digest import digest, function_digest, this_module, type_in_full

MODULE_DIGEST = this_module()


class Link(NamedTuple):
    """One version of a kernel, as another kernel's machine code refers to it.

    It is saved with that code, and with any code that calls that. Numba calls it before it loads
    them, as one of their `reload_init` functions.
    """

    kernel: Any
    kinds: tuple[Any, ...]

    @property
    def symbol(self) -> str:
        """The name in machine code."""
        key = digest(function_digest(self.kernel.py_func), list(map(type_in_full, self.kinds)))
        return f"arenalos_{self.kernel.__name__}_{key}"

    def __call__(self) -> Any:
        """Compile or load the kernel, and make its name known. Gives Numba's result for it."""
        dispatcher = self.kernel.dispatcher
        dispatcher.compile(self.kinds)
        done = dispatcher.overloads[self.kinds]
        llvm.add_symbol(self.symbol, done.library.get_pointer_to_function(done.fndesc.mangled_name))
        return done
