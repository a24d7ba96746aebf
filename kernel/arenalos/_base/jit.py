"""How functions are compiled and cached. Importing this module imports Numba."""

from __future__ import annotations

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, event, types

Function = TypeVar("Function", bound=Callable[..., Any])


@functools.cache
def _digest(folder: Path) -> str:
    base = Path(__file__).parent
    shared = [base / "jit.py", base / "lanes.py", base.parent / "_matrix" / "cell.py"]
    digest = hashlib.blake2b(digest_size=16)
    for source in [*sorted(folder.glob("*.py")), *shared]:
        with contextlib.suppress(OSError):
            digest.update(source.read_bytes())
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
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


# Numba optimises each function and makes machine code of it, then does both again inside every
# caller. The classes below leave both to the kernel at the top, which cuts compiling by half.
# They only override: if Numba renames a method, compiling is slower and nothing else changes.


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy that callers link
        self._finalized = False
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"  # so that unused arguments can go
        super()._optimize_final_module()


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    library_class: type[Any] = _HelperLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class _KernelCompiler(_HelperCompiler):
    library_class = _KernelLibrary


def _widened(kind: Any) -> Any:
    """Left alone, Numba compiles a helper again for each constant and each width of integer."""
    kind = types.unliteral(kind)
    signed = isinstance(kind, types.Integer) and kind.signed
    return types.int64 if signed else kind


def kernel(function: Function) -> Function:
    """An entry point called from Python: releases the GIL and is cached on disk.

    It may call jitted code in its own folder only, or the cache would miss an edit.
    """
    compiled = numba.njit(
        nogil=True, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=_KernelCompiler
    )(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable
        compiled._cache = _FolderCache(function)
    return cast(Function, compiled)


def _callee(function: Function, **options: bool) -> Function:
    decorate = numba.njit(
        _nrt=False,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        pipeline_class=_HelperCompiler,
        **options,
    )
    compiled = decorate(function)
    if hasattr(compiled, "get_call_template"):
        template = compiled.get_call_template
        compiled.get_call_template = lambda args, kws: template(tuple(map(_widened, args)), kws)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Called from jitted code only (a call from Python crashes).

    It counts no references, so arrays are free to pass, and it can neither allocate nor return one.
    """
    return _callee(function)


def inline(function: Function) -> Function:
    """A `helper` that LLVM always inlines."""
    return _callee(function, forceinline=True)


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
