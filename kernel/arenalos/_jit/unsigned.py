"""Lanes read as unsigned, for jitted code."""

from arenalos._jit.lanes import _lanewise

larger_unsigned = _lanewise("umax")
smaller_unsigned = _lanewise("umin")
add_unsigned = _lanewise("uadd.sat")
subtract_unsigned = _lanewise("usub.sat")  # each stops at the end of the range
