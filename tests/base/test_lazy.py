import threading
from concurrent.futures import ThreadPoolExecutor

import arenalos
from arenalos._hex.model import arena as module


def test_two_arenas_resolve_at_the_same_time_and_only_once(monkeypatch):
    arenas = [arenalos.from_arrays([[0]]) for _ in range(2)]
    both_inside = threading.Barrier(2, timeout=10)
    monkeypatch.setattr(module, "resolve", lambda plan: [both_inside.wait()])
    with ThreadPoolExecutor(2) as pool:
        layouts = list(pool.map(lambda arena: arena._layout, arenas))
    assert all(arena._layout is layout for arena, layout in zip(arenas, layouts, strict=True))
