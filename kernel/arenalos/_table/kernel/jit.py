"""The decorators for the kernels of tables, where no variable index is ever negative."""

from arenalos._jit.decorators import Jit

_jit = Jit(negative_indices=False)
kernel, helper, inline = _jit.kernel, _jit.helper, _jit.inline
