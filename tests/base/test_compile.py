"""`arenalos compile`, in a new process: in this one, other tests have compiled kernels."""

import importlib
import json
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

import arenalos
from arenalos import Model, Unit, tabletop
from arenalos._cli.main import main
from arenalos._jit.decorators import Kernel


def signature_counts():
    """How many versions of each `@kernel` in the package this process holds."""
    counts = {}
    for module in pkgutil.walk_packages(arenalos.__path__, "arenalos."):
        if ".kernel." in module.name:
            for value in vars(importlib.import_module(module.name)).values():
                if isinstance(value, Kernel):
                    counts[f"{value.__module__}.{value.__name__}"] = len(
                        value.dispatcher.signatures
                    )
    return counts


def other_work():
    board = arenalos.from_arrays(
        np.arange(120).reshape(10, 12) % 4, woods=np.eye(10, 12, dtype=int)
    )
    for arena in (arenalos.load("depot"), board):
        for rules in ("total-warfare", "diagram", "solid-floors"):
            arenalos.los_matrix(arena, rules=rules, target=Unit(height=1))
            arenalos.los_matrix(arena, rules=rules, columns=[3])
        arenalos.rank_moves(arena, 7, jump=3, enemies=[20, 30], friends=[9])
    table = arenalos.load("tournament", grid_step=3)
    arenalos.los_matrix(table, target=Model(hull=(4, 3), height=2), rows=[(2, 10)])
    tabletop.charge(table, (24, 16.26), (24, 8))
    arenalos.rank_moves(table, (2, 10), enemies=[(4, 10)])


def test_it_leaves_nothing_to_compile():
    run = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    said, counts = run.stdout.splitlines()
    compiled, after_other_work = json.loads(counts)
    assert said.startswith("Every kernel is compiled")
    assert {name.split(".")[1] for name in compiled} >= {"_hex", "_table", "_moves"}
    assert [name for name, count in compiled.items() if not count] == []
    assert after_other_work == compiled


def test_progress_runs_from_nothing_to_all():
    told = []
    arenalos.compile_kernels(progress=lambda done, total: told.append((done, total)))
    total = told[0][1]
    assert total > 1 and told == [(done, total) for done in range(total + 1)]
    with pytest.raises(arenalos.ArenaError, match="progress"):
        arenalos.compile_kernels(progress=True)


if __name__ == "__main__":
    main(["compile"], standalone_mode=False)
    compiled = signature_counts()
    other_work()
    print(json.dumps([compiled, signature_counts()]))
