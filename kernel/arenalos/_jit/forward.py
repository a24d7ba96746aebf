"""The decorators, for code in which no variable index is ever negative.

Each array access is then spared the test for an index that counts from the end.
"""

from arenalos._jit.decorators import Jit

_jit = Jit(negative_indices=False)
kernel, helper, inline, noinline = _jit.kernel, _jit.helper, _jit.inline, _jit.noinline
