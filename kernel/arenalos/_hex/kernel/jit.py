"""The decorators for this folder, where no variable index is ever negative."""

from arenalos._jit.decorators import Jit

_jit = Jit(negative_indices=False)
kernel, helper, inline, noinline = _jit.kernel, _jit.helper, _jit.inline, _jit.noinline
