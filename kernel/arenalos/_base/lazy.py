"""A property that is worked out once, without a lock."""

import functools
from typing import TYPE_CHECKING

__all__ = ["lazy"]

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy(functools.cached_property):
        """Python 3.11's takes one lock for all instances, which a fork can leave held.

        Here threads that race may each work the value out, and all get the first to be finished.
        """

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
