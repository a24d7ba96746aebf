"""Compiled kernels on disk: one file for each, named by a digest of all that went into it.

A file is written whole or not at all, and never rewritten with other code. There is no index that
could disagree with it. So releases, processors and racing processes can share one folder, and a
folder that cannot be written can still be read.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import pickle
import sys
import warnings
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import llvmlite
import llvmlite.binding as llvm
import numba
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.files import write_atomically
from arenalos._jit import levels, notices
from arenalos._jit.digest import digest, function_digest, type_in_full

SHIPPED = Path(__file__).with_name("compiled")
"""Where a wheel from `make wheel` has its kernels."""

_SETTINGS = "BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folders() -> list[Path]:
    """Where this machine's kernels are looked for. They are saved in the first that allows it."""
    if chosen := vars(numba.config)["CACHE_DIR"]:
        return [Path(chosen, "arenalos")]
    return [Path(__file__).with_name("__pycache__"), Path(user_cache_dir("arenalos", False))]


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one kernel, as Numba's dispatcher uses it.

    A file that cannot be read or written costs a compilation, never the run.

    Args:
        compiler_digest: A digest of the code that turns the function into machine code.
    """

    def __init__(self, function: FunctionType, compiler_digest: str) -> None:
        self._function, self._compiler_digest = function, compiler_digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        processor = context.codegen().magic_tuple()
        name = self._file_name(signature, processor)
        paths = [folder / name for folder in cache_folders()]
        if level := levels.level_within(processor):
            paths.append(SHIPPED / self._file_name(signature, level))
        for path in paths:
            with contextlib.suppress(OSError):
                saved = path.read_bytes()
                checksum, pickled = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
                if checksum == _checksum(path.name, pickled):
                    return _loaded(context, pickled)
        for notify in notices.compile_listeners.copy():
            notify()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._function.__name__} holds an address, so it cannot be saved")
        name = self._file_name(signature, compiled.codegen.magic_tuple())
        pickled = _pickled(compiled)
        for folder in cache_folders():
            try:
                folder.mkdir(parents=True, exist_ok=True)
                with write_atomically(folder / name, durable=False) as file:
                    file.write(_checksum(name, pickled) + pickled)
                return
            except (OSError, ArenaError) as error:
                cause = str(error)
        _warn_once(cause)

    def _file_name(self, signature: Any, processor: levels.Processor) -> str:
        key = digest(
            function_digest(self._function),
            [type_in_full(kind) for kind in getattr(signature, "args", signature)],
            processor,
            self._compiler_digest,
            (sys.implementation.cache_tag, getattr(sys, "abiflags", "")),
            (numba.__version__, llvmlite.__version__),
            [str(getattr(numba.config, name)) for name in _SETTINGS],
        )
        return f"{self._function.__name__}.{key}.kernel"


def _pickled(compiled: Any) -> bytes:
    """A compiled kernel, without its helpers' environments.

    Only code that makes Python objects reads an environment, and a helper makes none. Unpickling
    one imports its module, which for some of Numba's own imports SciPy.
    """
    *parts, _ = compiled._replace(type_annotation="")._reduce()
    return cast(bytes, serialize.dumps((*parts, ())))


def _loaded(context: Any, pickled: bytes) -> Any:
    """The kernel that `_pickled` saved, ready to be called.

    Beside the machine code is LLVM's bitcode. Numba parses that just to list the symbols in it,
    which is half of a load. Here it waits until a user's jitted function has to be linked with it.
    """
    (name, kind, (machine_code, bitcode)), description, *rest = pickle.loads(pickled)
    rtsys.initialize(context)
    symbols = description.mangled_name, description.llvm_cpython_wrapper_name
    context.codegen()._engine._defined_symbols.update(symbols)
    library = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
    loaded = compiler.CompileResult._rebuild(context, library, description, *rest)
    loaded.library._get_module_for_linking = functools.cache(lambda: llvm.parse_bitcode(bitcode))
    loaded.library._reload_init.update(loaded.reload_init)  # for its callers
    return loaded


def _checksum(name: str, pickled: bytes) -> bytes:
    """What a file starts with. It covers the name, so that a file serves under no other."""
    return hashlib.sha256(name.encode() + pickled).digest()


def _warn_once(cause: str) -> None:
    if not _has_warned:
        _has_warned.append(True)
        warnings.warn(
            f"compiled kernels cannot be saved ({cause}), so every run compiles them again. "
            "Set NUMBA_CACHE_DIR to an empty folder that can be written",
            ArenaWarning,
            stacklevel=1,
        )


_has_warned: list[bool] = []
