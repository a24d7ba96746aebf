"""Build a wheel that carries every kernel, compiled for a common level of processor.

The package is copied to a temporary folder and compiled there, so no compiled code ever lies in
the clone. The wheel installs anywhere. Its kernels are used on this platform, with this version of
Python and of Numba; elsewhere they are passed over.

    python tools/build_wheel.py [FOLDER]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from numba.core.registry import cpu_target

from arenalos._jit import cache, levels

ROOT = Path(__file__).parents[1]


def build(destination: Path) -> None:
    """Put the wheel in the folder `destination`."""
    level = levels.level_within(cpu_target.target_context.codegen().magic_tuple())
    if level is None:
        sys.exit("This processor is older than x86-64-v3, so it cannot run the wheel's kernels")
    with tempfile.TemporaryDirectory() as folder:
        project, compiled = Path(folder, "project"), Path(folder, "cache")
        shutil.copytree(ROOT / "kernel", project / "kernel", ignore=lambda *_: ["__pycache__"])
        for name in "pyproject.toml", "README.md", "LICENSE":
            shutil.copy(ROOT / name, project)
        # Any other of Numba's settings would go into the kernels' keys, and hide them from users.
        settings = {key: text for key, text in os.environ.items() if not key.startswith("NUMBA_")}
        settings |= {"NUMBA_CPU_NAME": level[1], "NUMBA_CPU_FEATURES": level[2]}
        settings |= {"NUMBA_CACHE_DIR": str(compiled), "PYTHONPATH": str(project / "kernel")}
        subprocess.run([sys.executable, "-m", "arenalos", "compile"], env=settings, check=True)
        (compiled / "arenalos").rename(project / "kernel/arenalos/_jit" / cache.SHIPPED.name)
        pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--wheel-dir", destination, project], check=True)


if __name__ == "__main__":
    build(Path(*sys.argv[1:2] or [ROOT / "dist"]))
