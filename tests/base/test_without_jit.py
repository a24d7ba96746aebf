"""With NUMBA_DISABLE_JIT, whatever needs a kernel says so, and the rest still works."""

import os
import subprocess
import sys

PROGRAM = """
import arenalos
from arenalos import moves, tabletop

hexes, table = arenalos.load("factory"), arenalos.load("tournament", grid_step=6)
assert arenalos.line_of_sight(hexes, "0610@8", "0512@4").visible
calls = ["tabletop.charge(table, (2, 10), (8, 10))"]
calls += ["moves.movement_graph(hexes)", "moves.move_table(hexes)", "arenalos.compile_kernels()"]
calls += ["moves.safest_route(hexes, 0, 5, exposure=[1] * len(hexes.labels))"]
calls += ["tabletop.unit_sight(table, (2, 10), (8, 10))", "tabletop.layout_report(table)"]
calls += ["arenalos.sight_among(hexes, [0, 5])", "arenalos.sight_among(table, [(2, 10), (8, 10)])"]
calls += ["moves.rank_batch(hexes, [0])", "moves.rank_batch(table, [(2, 10)])"]
for arena in "hexes", "table":
    calls += [f"arenalos.{name}({arena})" for name in ("los_matrix", "compare")]
    calls += [f"arenalos.line_of_sight({arena}, 0, 5)", f"arenalos.rank_moves({arena}, 0)"]
for call in calls:
    try:
        eval(call)
    except Exception as error:
        if not (isinstance(error, arenalos.ArenaError) and "NUMBA_DISABLE_JIT=1" in str(error)):
            print(call, repr(error))
"""


def run(*words):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    return subprocess.run([sys.executable, *words], env=environment, capture_output=True, text=True)


def test_no_function_fails_inside_a_kernel():
    result = run("-c", PROGRAM)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


def test_the_command_gives_one_line():
    result = run("-m", "arenalos", "matrix", "factory")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "NUMBA_DISABLE_JIT=1 is set" in result.stderr
