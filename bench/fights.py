"""The boards, forces and opponents on which the default weights are fitted and judged."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import dijkstra

import arenalos
from arenalos import Unit
from arenalos._api.games import checked_query
from arenalos._hex.moves.sight import empty_stops
from arenalos._moves.combatant import Combatant
from arenalos._moves.match import Match
from arenalos.moves import FEATURES, Enemy, move_table, movement_graph, rank_batch
from bench.arenas import landscape, mill
from bench.plain_bot import HASTE, PlainBot

NOTHING = dict.fromkeys(FEATURES, 0.0)
RELEASED = NOTHING | {
    "seen": 3, "seen_by": -3, "range": -0.25, "modifier": -1, "cover": -0.5, "modifier_against": 1,
    "cover_against": 0.5, "height": 0.125, "threats": -0.5, "exposure": -1, "ahead": 3,
    "behind": -2, "cost": -1 / 64, "run": -0.25, "jump": -0.5, "hazard": -8, "prone": -1,
}  # fmt: skip
"""The default weights of 4f117d9."""

# What a unit knows of any other, and what it knows of one that has made its move. One that has
# not is taken to walk.
_KNOWN = "unit", "tons", "weapons", "gunnery"
_SHOWN = "facing", "attacker_modifier", "target_modifier"


def greedy(caution=1.0, haste=HASTE):
    """The weights that play as `PlainBot` does, or with more or less caution or haste."""
    return NOTHING | {"damage_dealt": 1, "damage_taken": -caution, "path_range": -haste}


SCOUT = Combatant(walk=7, jump=5, tons=35, armour=70, weapons=["medium-laser"] * 4 + ["srm-4"])
TROOPER = Combatant(walk=5, tons=55, armour=110)
JUMPER = Combatant(walk=5, jump=5, tons=55, armour=110, weapons=["ppc", "lrm-10"])
BRAWLER = Combatant(walk=4, tons=50, armour=120, weapons=["ac-20", "medium-laser", "medium-laser"])
SNIPER = Combatant(walk=4, tons=70, armour=130, weapons=["ppc", "ppc"])
ARCHER = Combatant(walk=4, tons=70, armour=130, weapons=["lrm-20"] * 2 + ["medium-laser"] * 2)
ASSAULT = Combatant(walk=3, tons=95, armour=190, weapons=["gauss-rifle", "large-laser", "srm-6"])
TANK = Combatant(walk=4, tons=60, armour=110, weapons=["ac-10", "srm-4"], unit=Unit(kind="tracked"))
HOVER = Combatant(walk=8, tons=35, armour=60, weapons=["srm-6"] * 2, unit=Unit(kind="hover"))

LANCES = (
    [TROOPER] * 4,
    [SNIPER] * 4,
    [ASSAULT, ARCHER, BRAWLER, SCOUT],
    [SNIPER, TROOPER, JUMPER, JUMPER],
    [BRAWLER, JUMPER, TANK, HOVER],
)


def generated_boards(seed):
    """Open, wooded, hilly and built-up boards, and a mill of three storeys."""
    scenes = (
        landscape((16, 17), hills=2, hilly=0.15, wooded=0.12, built=0, seed=seed),
        landscape((16, 17), hills=1, hilly=0.1, wooded=0.45, built=0, seed=seed + 1),
        landscape((24, 24), hills=5, hilly=0.6, wooded=0.15, built=0, seed=seed + 2),
        landscape((24, 24), hills=2, hilly=0.1, wooded=0.05, built=0.3, seed=seed + 3),
        landscape((32, 34), hills=3, hilly=0.3, wooded=0.1, built=0.05, seed=seed + 4),
    )
    texts = {f"generated-{seed + n}.board": scene.board_text() for n, scene in enumerate(scenes)}
    texts[f"mill-{seed}.toml"] = mill((20, 20), seed).arena_text()
    return _loaded(texts)


def warrens(seeds):
    """Small mills full of walls, where the fighting is at short range."""
    return _loaded({f"warren-{n}.toml": mill((14, 14), n, walled=0.9).arena_text() for n in seeds})


def _loaded(texts):
    """The arenas in some files' texts. A random wall may be buried, or repeat another."""
    quietly = warnings.catch_warnings(action="ignore", category=arenalos.ArenaWarning)
    with tempfile.TemporaryDirectory() as folder, quietly:
        for name, text in texts.items():
            Path(folder, name).write_text(text)
        return [arenalos.load(Path(folder, name)) for name in texts]


def unseen_boards(folder=None):
    """Boards that the fit never sees: those in `folder` of up to 35 x 35, or generated ones."""
    if folder is None:
        return generated_boards(1000) + generated_boards(2000)
    with warnings.catch_warnings(action="ignore", category=arenalos.ArenaWarning):
        boards = map(arenalos.load, sorted(Path(folder).glob("*.board")))
        return [board for board in boards if max(board.size) <= 35]


def play(arena, lance, weights, games, seed, anticipate=(False, False)):
    """Games between equal forces: the first side's results, and its margins in shares of armour."""
    match = Match(checked_query(arena, threads=1), [lance, lance], weights, anticipate)
    played = match.play(seed, 0, games)
    margins = played.armour @ (1 - 2 * match.sides) / sum(unit.armour for unit in lance)
    return played.results, margins


def share_won(arenas, weights, games, seed, anticipate=(False, False)):
    """The share of games that the first side wins, of so many for each arena and lance."""
    results = [
        play(arena, lance, weights, games, seed, anticipate)[0]
        for arena in arenas
        for lance in LANCES
    ]
    return float(np.mean(np.concatenate(results) == 1))


def agreement(arena, lance, seed):
    """Replay a game of `greedy()` against the defaults, and ask `PlainBot` at each of its moves.

    Returns how many moves it made, and to how many the plain bot gives its own best score.
    """
    match = Match(checked_query(arena, threads=1), [lance, lance], (greedy(), None))
    played, units, sides = match.play(seed, 0, 1), match.units, match.sides
    bots = {unit: PlainBot(arena, unit) for unit in set(lance)}
    last = {row["unit"]: row for row in played.starts}
    barred, alike = np.flatnonzero(empty_stops(arena)), []  # no game's move ends in a moved lift

    def known(n, turn):
        row, own = last[n], {name: getattr(units[n], name) for name in _KNOWN}
        if "turn" in row.dtype.names and row["turn"] == turn:
            own |= {name: int(row[name]) for name in _SHOWN}
        return Enemy(int(row["position"]), **({"attacker_modifier": 1} | own))

    for move in played.moves:
        n, turn = move["unit"], move["turn"]
        if sides[n] == 0:
            others = last.keys() - {n, *played.falls["unit"][played.falls["turn"] < turn]}
            friends, enemies = ([known(m, turn) for m in others if sides[m] == s] for s in (0, 1))
            at, facing = int(last[n]["position"]), int(last[n]["facing"])
            moves, scores = bots[units[n]].scores(at, facing, enemies, friends)
            same = (moves.positions == move["position"]) & (moves.facings == move["facing"])
            best = scores[~np.isin(moves.positions, barred)].max()
            alike.append(abs(scores[same & (moves.modes == move["mode"])].item() - best) < 1e-4)
        last[n] = move
    return len(alike), sum(alike)


def seek(arena, count, turns=80, **mover):
    """Send a unit from `count` random starts after an enemy that it cannot see and could walk to.

    Returns how many such starts there were, and from how many it never gained sight.
    """
    rng, unit = np.random.default_rng(1), mover.get("unit")
    visible = arenalos.los_matrix(arena, attacker=unit).visible
    graph, (at, goals) = (
        movement_graph(arena, unit=unit),
        rng.integers(len(visible), size=(2, count)),
    )
    costs = dijkstra(graph, indices=6 * at)[np.arange(count), 6 * goals]
    depths = move_table(arena).depths[goals]  # nobody on land sees a Mech at depth 2
    hidden = np.isfinite(costs) & ~visible[at, goals] & (at != goals) & (depths < 2)
    at, goals, facings = at[hidden], goals[hidden], rng.integers(1, 7, hidden.sum())
    for _ in range(turns):
        best = rank_batch(arena, at, facing=facings, enemies=goals[:, None], **mover)
        left = best.features[:, FEATURES.index("seen")] == 0
        at, goals, facings = best.positions[left], goals[left], best.facings[left]
    return int(hidden.sum()), len(at)
