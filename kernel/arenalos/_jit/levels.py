"""The common levels of processor that a wheel's kernels are compiled for."""

Processor = tuple[str, str, str]
"""As Numba describes one to LLVM: the target triple, the model and the features."""

_X86_64_V3 = (
    "avx", "avx2", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt", "movbe", "popcnt", "sahf",
    "sse3", "sse4.1", "sse4.2", "ssse3", "xsave",
)  # fmt: skip


def level_for(triple: str) -> Processor:
    """The level that a wheel built on this platform is compiled for."""
    if triple.startswith("x86_64"):
        return triple, "x86-64-v3", ",".join(f"+{feature}" for feature in _X86_64_V3)
    return triple, "generic", ""


def level_within(processor: Processor) -> Processor | None:
    """The level of a wheel's kernels, if `processor` has every instruction of it.

    >>> level_within(("x86_64-linux", "nehalem", "+sse4.2,-avx2")) is None
    True
    """
    triple, _, features = processor
    level = level_for(triple)
    return level if set(level[2].split(",")) <= {"", *features.split(",")} else None
