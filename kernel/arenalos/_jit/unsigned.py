"""Lanes read as unsigned, for jitted code."""

from arenalos._jit.lanes import _lanewise

smaller_unsigned = _lanewise("umin")
add_unsigned = _lanewise("uadd.sat")
subtract_unsigned = _lanewise("usub.sat")  # each stops at the end of the range
