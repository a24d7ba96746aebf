"""How functions are compiled and cached. Importing this module imports Numba."""

from __future__ import annotations

import contextlib
import functools
import gc
import hashlib
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

from arenalos._base.errors import ArenaWarning
from arenalos._jit.pipeline import pipeline, widened

Function = TypeVar("Function", bound=Callable[..., Any])


_PACKAGE = Path(__file__).parents[1]
_SHARED = (*sorted(_PACKAGE.glob("_jit/*.py")), _PACKAGE / "_core/matrix/cell.py")
_KERNEL_IMPORT = re.compile(rb"from arenalos\.([\w.]*kernel\b[\w.]*)")


@functools.cache
def _digest(folder: Path) -> str:
    """A hash of the folder's sources, of _SHARED, and of each folder that they import from, if it
    is named `kernel` or lies in one that is."""
    digest = hashlib.blake2b(digest_size=16)
    sources = [*sorted(folder.glob("*.py")), *_SHARED]
    for source in sources:  # the list grows as imports are found
        with contextlib.suppress(OSError):
            digest.update(text := source.read_bytes())
            for name in _KERNEL_IMPORT.findall(text):
                path = _PACKAGE.joinpath(*name.decode().split("."))
                imported = (path if path.is_dir() else path.parent).glob("*.py")
                sources += sorted(set(imported) - set(sources))
    return digest.hexdigest()


class _FolderCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache, keyed by the kernel's whole folder: its own misses an edit to a callee.

    A cache that cannot be read or written costs a compilation, never the run.
    """

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        folder = Path(self._py_func.__code__.co_filename).parent
        return (*super()._index_key(signature, codegen), _digest(folder))

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            # Numba's own method first loads all its registries, which only compiling needs.
            rtsys.initialize(context)
            compiled = self._load_overload(signature, context)
            # Two processes that save at once can give one file name to two signatures.
            if compiled.signature.args == tuple(signature):
                return compiled
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            try:
                self._cache_file._load_index()
            except Exception:  # damaged, or left by a release whose classes are gone
                self.flush()
            super().save_overload(signature, compiled)
        except Exception as error:
            _warn_once(f"{self.cache_path}: {error}")


class _NoCache(caching.NullCache):  # type: ignore[misc]
    """Stands in where Numba finds no folder to write to."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        _warn_once("no cache folder is writable")


_warned = False


def _warn_once(cause: str) -> None:
    global _warned
    if not _warned:
        _warned = True
        warnings.warn(
            f"compiled kernels cannot be saved ({cause}), so every run compiles them again. "
            "Set NUMBA_CACHE_DIR to an empty folder that can be written",
            ArenaWarning,
            stacklevel=1,
        )


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Left on, the garbage collector takes a tenth of a compilation."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Jit:
    """The decorators. Without `negative_indices`, only a constant index may count from the end."""

    def __init__(self, *, negative_indices: bool) -> None:
        self._negative_indices = negative_indices

    def kernel(self, function: Function) -> Function:
        """An entry point called from Python: releases the GIL and is cached on disk.

        It may call jitted code in its own folder and under other folders named `kernel` only, or
        the cache would miss an edit.
        """
        compiled = self._jit(function, "kernel", nogil=True)
        if hasattr(compiled, "compile"):  # not under NUMBA_DISABLE_JIT
            compiled.compile = _without_collecting()(compiled.compile)
        try:
            compiled._cache = _FolderCache(function)
        except RuntimeError:
            compiled._cache = _NoCache()
        return cast(Function, compiled)

    def helper(self, function: Function) -> Function:
        """Called from jitted code only (a call from Python crashes).

        It counts no references, so arrays are free to pass, and it cannot allocate or return one.
        """
        return self._callee(function, "helper", forceinline=False)

    def inline(self, function: Function) -> Function:
        """A `helper` that LLVM always inlines."""
        return self._callee(function, "helper", forceinline=True)

    def noinline(self, function: Function) -> Function:
        """A `helper` that LLVM never inlines, so that it and its caller each keep the registers."""
        return self._callee(function, "noinline", forceinline=False)

    def _callee(self, function: Function, role: str, **options: bool) -> Function:
        compiled = self._jit(function, role, _nrt=False, no_cpython_wrapper=True, **options)
        if hasattr(compiled, "get_call_template"):  # not under NUMBA_DISABLE_JIT
            template = compiled.get_call_template
            compiled.get_call_template = lambda args, kws: template(tuple(map(widened, args)), kws)
        return cast(Function, compiled)

    def _jit(self, function: Callable[..., Any], role: str, **options: bool) -> Any:
        compiler = pipeline(role, self._negative_indices)
        return numba.njit(
            function, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=compiler, **options
        )


_jit = Jit(negative_indices=True)
kernel, helper, inline = _jit.kernel, _jit.helper, _jit.inline


@contextlib.contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if anything inside the block has to be compiled."""

    class Listener(event.Listener):  # type: ignore[misc]
        told = False

        def on_start(self, _: Any) -> None:
            if not self.told:
                self.told = True
                notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
