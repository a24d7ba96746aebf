"""One good call of each public function, on each game that it takes."""

import dataclasses
import importlib
import random
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

import arenalos
from arenalos import Model, Unit, bulk, events, moves, plot, tabletop, variants
from tests.interface.surface import MODULES

LEVEL = [[0, 0, 0, 0], [0, 2, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0]]
MASK = [[0, 1, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]
SQUARE = [[3, 2], [5, 2], [5, 4], [3, 4]]
HEXES = arenalos.from_arrays(LEVEL, woods=MASK)
TABLE = arenalos.Table(
    size=(8, 6),
    pieces=[tabletop.Piece(kind="container", outline=SQUARE, height=2)],
    zones=[tabletop.Zone(name="west", outline=[(0, 0), (2, 0), (2, 6), (0, 6)])],
)


def public_functions():
    modules = map(importlib.import_module, MODULES)
    return {name for module in modules for name in module.__all__ if name.islower()}


def content(answer):
    """An answer as plain values. This also runs whatever it had left to compute."""
    if isinstance(answer, arenalos.HexArena | arenalos.Table):
        return answer.fingerprint
    if isinstance(answer, arenalos.Matrix):
        return content([answer.cells, answer.modifier, answer.rows, answer.columns])
    if isinstance(answer, variants.Playout):
        return content(answer.to_dict())
    if isinstance(answer, bulk.Library):
        return content(answer.entries())
    if isinstance(answer, bulk.Summary):
        return content([answer.written, answer.unchanged, answer.failures])
    if isinstance(answer, Figure):
        return [text.get_text() for text in answer.findobj(lambda part: hasattr(part, "get_text"))]
    if isinstance(answer, np.ndarray) or sparse.issparse(answer):
        return repr((answer.toarray() if sparse.issparse(answer) else answer).tolist())
    if isinstance(answer, Mapping):
        return content(list(answer.items()))
    if isinstance(answer, list | tuple | moves.Moves):
        return [content(item) for item in answer]
    if dataclasses.is_dataclass(answer):
        names = [field.name for field in dataclasses.fields(answer) if field.name != "seconds"]
        return [content(getattr(answer, name)) for name in names]
    value = answer.item() if isinstance(answer, np.generic) else answer
    return repr(value) if isinstance(value, int | float) else value  # so that NaN equals NaN


def defaults(kind):
    return {field.name: field.default for field in dataclasses.fields(kind)}


def either_game(arena):
    """(function, arguments). Files are written to, and read from, the current folder."""
    hexes = arena.grid == "hex"
    unit = Unit() if hexes else Model()
    variant = "diagram" if hexes else arenalos.TableRules(ruin_cover=False)
    shot = {"arena": arena, "attacker": unit, "target": unit, "rules": None}
    work = {"threads": 1, "progress": None}
    block = {"rows": [0, 3, 5], "columns": [1, 14]}
    storing = {"visibility_only": False, "max_range": None}
    mover = {"facing": 1, "walk": 2, "jump": 0, "tons": 50} if hexes else {"move": 2}
    mover |= {"arena": arena, "unit": unit, "rules": None, "weights": None, "anticipate": False}
    matrix = arenalos.los_matrix(arena)
    matrix.save("given.npz")
    arena.save("given.toml")
    arenalos.precompute(["given.toml"], "given", threads=1)

    def facing_enemy(arena, **enemy):
        return arenalos.rank_moves(arena, 0, enemies=[moves.Enemy(**enemy)], anticipate=True)

    yield arenalos.load, {"source": "given.toml", "interiors": False, "grid_step": None}
    yield arena.index, {"label": arena.labels[2]}
    yield arena.ranges, block
    yield arena.save, {"path": "saved.toml"}
    yield arenalos.los_matrix, shot | block | work
    yield arenalos.line_of_sight, shot | {"origin": 0, "to": 14}
    yield arenalos.load_matrix, {"path": "given.npz", "verify": True}
    yield matrix.pair, {"attacker": 0, "target": 14}
    yield matrix.row, {"attacker": 3}
    yield matrix.replace, {"visible": matrix.visible, "cover": False, "modifier": 2}
    yield matrix.replace, {"hindrance": 1 if hexes else None}
    yield matrix.save, {"path": "saved.npz", "visibility_only": False}
    yield matrix.to_csv, {"path": "saved.csv"}
    yield matrix.to_sparse, {"layer": "cover"}
    yield arenalos.compare, shot | work | {"rules": variant, "most_affected": 2, "examples": 1}
    counted = {"attacker": unit, "target": unit, "max_range": 3, "standable_by": None}
    yield arenalos.compare, {"arena": arena, "rules": variant, "shares": True} | counted
    studied = {"sources": ["given.toml"], "rules": variant, "most_affected": 2, "executor": None}
    yield arenalos.study, studied | counted | work | {"interiors": False, "grid_step": None}
    yield arenalos.rank_moves, mover | {"at": 0, "enemies": [14, 15], "friends": [3]}
    yield (
        facing_enemy,
        {"arena": arena, "at": 3, "unit": unit, "facing": None, "walk": None, "move": None},
    )
    states = {"at": [0, 1], "enemies": [[14, 15], [13, -1]], "friends": [[3], [-1]]}
    yield moves.rank_batch, mover | states | {"enemy_units": None, "top": 2, "threads": 1}
    yield moves.legal_moves, {"arena": arena, "unit": unit, "rules": None, "threads": 1} | states
    yield moves.sight_table, shot
    yield arenalos.exposure, shot | work | {"origins": [0, 3], "max_range": 3}
    yield bulk.write_matrix, shot | block | work | storing | {"path": "w.npz", "max_memory": None}
    library = {"sources": ["given.toml"], "folder": "library", "rules": None, "units": None}
    yield (
        bulk.precompute,
        library | work | storing | {"max_memory": None, "verify": False, "compress": True},
    )
    yield bulk.write_parquet, {"matrices": matrix, "path": "saved.parquet", "arena": arena}
    yield bulk.Library, {"folder": "given"}
    yield bulk.Library("given").matrix, shot | storing


def pictures(arena):
    frame = {"storeys": None, "area": None}
    shot = {"arena": arena, "attacker": None, "target": None}
    rules = arena.rules
    yield plot.arena, {"arena": arena} | frame
    if arena.grid == "table":
        yield plot.setup, {"table": arena}
    yield plot.view, shot | frame | {"origin": 0, "rules": None}
    yield plot.line, shot | {"origin": 0, "to": 14}
    yield plot.exposure, shot | {"origins": [0, 3], "threads": 1, "progress": None}
    yield plot.difference, shot | {"first": rules, "second": rules, "origin": 0}
    yield plot.study, {"found": arenalos.study(arena, rules)}
    menus = {"rules": [rules], "attackers": None, "targets": None, "threads": 1, "progress": None}
    yield plot.page, {"arena": arena} | frame | menus
    yield plot.page(arena, rules=rules).save, {"path": "map.html"}
    if arena.grid == "hex":
        played = {"played": arenalos.playout(arena, games=2, turns=2)}
        yield plot.playout, played
        yield plot.fighting, played | frame
    yield moves.picture, {"moves": arenalos.rank_moves(arena, 0)} | frame


def hexes_only():
    arena = {"arena": arenalos.load("factory")}
    dice = {"rng": random.Random(1)}
    yield Unit, defaults(Unit)
    yield arenalos.Rules, defaults(arenalos.Rules)
    planes = {"level": LEVEL, "woods": MASK, "floors": {4: MASK}, "roofs": None}
    yield arenalos.from_arrays, planes | {"rules": "diagram", "interiors": False, "name": "a"}
    yield arenalos.join, {"arenas": [HEXES, HEXES], "rules": None, "name": None, "turned": []}
    yield variants.hexes_between, arena | {"origins": [0, 3], "targets": [14]}
    yield variants.heights_of, {"arena": HEXES, "unit": Unit(), "rules": None}
    yield variants.voxels_of, {"arena": HEXES, "rules": None}

    def playout(**keywords):
        return arenalos.playout(games=2, turns=3, **keywords)  # a large number of either is valid

    sides = {"forces": [variants.Combatant()] * 2, "weights": [None, {"range": 1}]}
    sides |= {"arena": HEXES, "rules": ["diagram"], "starts": [[0], [14]]}
    yield playout, sides | {"anticipate": False, "seed": 1, "threads": 1, "progress": None}
    played = arenalos.playout(HEXES, games=2, turns=2)
    yield played.log, {"game": 1, "variant": 0}
    yield played.to_csv, {"path": "played.csv"}
    yield arenalos.smoke_from, arena | {"fire": "0909@8", "wind": 5}
    mover = {"arena": HEXES, "unit": Unit(), "rules": "core"}
    stances = {"prone": True, "go_prone": True, "longer_paths": True}
    yield moves.Weapon, {"damage": 5, "ranges": (3, 6, 9), "minimum": 1, "arc": "all", "name": "a"}
    arms = {"arena": HEXES, "weapons": ["ppc"], "gunnery": 3}
    known = {"gunnery": 3, "facing": 2, "attacker_modifier": 1, "target_modifier": 1, "moved": True}

    def against(**enemy):
        return arenalos.rank_moves(HEXES, 0, enemies=[moves.Enemy(9, **enemy)])

    yield arenalos.rank_moves, arms | {"at": 0}
    yield against, known | {"weapons": ["ppc"], "prone": False}
    theirs = {f"enemy_{name}": own for name, own in (known | {"walk": 2, "jump": 1}).items()}
    theirs |= {"at": [0], "enemies": [[9]], "enemy_weapons": [["ppc"]], "anticipate": True}
    yield moves.rank_batch, arms | theirs
    yield moves.move_table, mover
    yield moves.tracer, {"arena": HEXES, "attacker": Unit(), "target": Unit(), "rules": None}
    team = {"arena": HEXES, "at": [0, 9], "units": [Unit(), Unit(1)], "rules": None}
    team |= {"max_range": 3, "elevation": [0, 1]}
    yield arenalos.sight_among, team | {"models_block": False}
    yield arenalos.field_of_view, team | {"target": None}
    yield moves.movement_graph, mover | {"mode": "walk", "tons": 50}
    yield arenalos.rank_moves, {"arena": HEXES, "at": 0} | stances
    yield moves.rank_batch, {"arena": HEXES, "at": [0], "friend_units": None} | stances
    route = {"start": 0, "goal": 14, "exposure": [1] * len(HEXES.labels), "cost_weight": 1}
    yield moves.safest_route, mover | route | {"facing": 1, "mode": "walk", "tons": 50}
    yield moves.firing_arc, {"arena": HEXES, "at": [0, 1], "facing": [1, 2], "to": "0303"}
    yield moves.side_hit, {"arena": HEXES, "origin": [0, 1], "to": 9, "facing": 1, "target": None}
    yield events.damage, arena | dice | {"target": "0613@0", "points": 10, "physical": False}
    yield events.destroy, arena | dice | {"target": "0710", "physical": False}
    yield events.call_lift, arena | {"lift": "small", "at": arena["arena"].index("0510@8")}
    yield events.move_lift, arena | {"lift": "small", "to": 4}
    yield events.load_lift, arena | {"lift": "small", "tons": 40}
    yield events.end_turn, arena
    yield events.fill_tanks, arena | dice
    yield events.fill_tanks, arena | {"dice": [4, 3]}
    yield events.roll_starts, arena | dice | {"players": 2}
    yield events.light_fire, {"arena": HEXES, "at": 5, "density": "light"}
    yield events.place_smoke, {"arena": HEXES, "at": [5, 6], "density": "light"}
    yield events.put_out_fire, {"arena": HEXES.with_terrain(fire=MASK), "at": [1, 8]}
    yield events.burn_woods, {"arena": HEXES, "at": [1, 8]}
    town = HEXES.with_terrain(building=MASK)
    yield events.collapse_building, {"arena": town, "at": [1, 8], "whole": False}
    yield HEXES.with_terrain, {"level": MASK, "road": MASK, "smoke": MASK}
    yield HEXES.to_map, {"values": list(range(16)), "storey": 0, "fill": 0}
    yield events.turn_wind, {"arena": HEXES, "wind": 2}


def tables_only():
    table = {"table": TABLE}
    models = {"attacker": None, "target": None, "rules": None}
    units = table | models | {"origin": [[1, 1], [1, 3]], "to": [7, 3]}
    line = [[3, 2], [5, 2]]
    yield Model, defaults(Model) | {"hull": [2, 1]}
    yield arenalos.TableRules, defaults(arenalos.TableRules)
    parts = {"pieces": TABLE.pieces, "zones": (), "objectives": ()}
    yield arenalos.Table, parts | {"size": [8, 6], "grid_step": 1, "rules": "house", "name": "a"}
    yield TABLE.with_grid, {"step": 2}
    yield tabletop.Wall, {"path": line, "thickness": 0.1, "height": 2}
    yield tabletop.Window, {"path": line, "heights": [1, 2]}
    yield tabletop.Floor, {"outline": SQUARE, "height": 3, "thickness": 0.1}
    ruin = {"kind": "ruin", "outline": SQUARE, "height": 3}
    yield tabletop.Piece, defaults(tabletop.Piece) | ruin
    yield tabletop.Zone, {"name": "a", "outline": SQUARE}
    yield tabletop.Objective, {"name": "a", "at": [1, 1], "radius": 3}
    yield tabletop.charge, units
    yield tabletop.shooting_range, units
    others = {"others": [[4, 5]], "other_models": None, "models_block": True}
    yield tabletop.unit_sight, units | others
    yield tabletop.reactions, table | {"at": 3, "model": None, "rules": None}
    yield tabletop.movement_lost, table | {"path": [[1, 1], [7, 1]], "model": None, "rules": None}
    yield tabletop.fits, table | {"model": None, "at": [[1, 1], [7, 3]]}
    yield moves.tabletop_tracer, table | models
    team = {"arena": TABLE, "at": [[1, 1], [7, 3]], "units": [Model(), Model(2)], "rules": None}
    team |= {"max_range": 3, "elevation": [0, 1]}
    yield arenalos.sight_among, team | {"models_block": True, "groups": [0, 1]}
    yield arenalos.field_of_view, team | {"target": None}
    yield (
        tabletop.layout_report,
        table | models | {"move": 6, "max_range": 24, "threads": 1, "progress": None},
    )
    yield tabletop.layout_names, {}
    yield tabletop.import_layout, {"name": "kotc-colosseum", "tall": 5, "low": 2, "storey": 3}


def jitted():
    """The functions for users' own Numba code. Each call first makes its tables from the arena."""

    def after(make, function, *arguments):
        def call(arena):
            return function(make(arena), *arguments)

        call.__name__ = call.__qualname__ = function.__name__
        return call

    for function in (moves.visible, moves.cover, moves.modifier, moves.distance):
        for arena in (HEXES, TABLE):
            yield after(moves.sight_table, function, 0, 14), {"arena": arena}
    others = np.array([14], np.int64)
    walk = 0, 1, 4, 0, 50, others, others[:0]
    yield after(moves.move_table, moves.reachable, *walk), {"arena": HEXES}
    yield after(moves.tracer, moves.shot, 0, 14), {"arena": HEXES}
    ends = (1.0, 1.0, 0.0), (7.0, 3.0, 0.0)
    yield after(moves.tabletop_tracer, moves.tabletop_shot, *ends), {"arena": TABLE}


GROUPS = {
    "hexes": lambda: either_game(HEXES),
    "table": lambda: either_game(TABLE),
    "hexes only": hexes_only,
    "tables only": tables_only,
    "hex pictures": lambda: pictures(HEXES),
    "table pictures": lambda: pictures(TABLE),
}
