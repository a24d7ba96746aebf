"""One game, told move by move and shot by shot."""

from collections.abc import Iterator

import numpy as np

from arenalos._hex.moves.arcs import SIDES
from arenalos._moves.match import Games, Match
from arenalos._moves.values import MODES


def log_lines(match: Match, game: Games) -> Iterator[str]:
    """The lines of the log of a `Games` that holds one. The sides are A and B."""
    sides = [int(side) for side in match.sides]
    names = [f"{'AB'[side]}{sides[: n + 1].count(side)}" for n, side in enumerate(sides)]
    left = [float(each.armour) for each in match.units]
    for start in game.starts:
        unit, at = start["unit"], match.label(start["position"], start["altitude"])
        yield f"{names[unit]} starts at {at}, facing {start['facing']}, with {left[unit]:g} armour"
    for turn in range(1, game.turns.item() + 1):
        yield f"Turn {turn}"
        for move in game.moves[game.moves["turn"] == turn]:
            mode, at = MODES[move["mode"]], match.label(move["position"], move["altitude"])
            how = "stands at" if mode == "stand" else f"{mode}s to"
            cost = f", for {move['cost']:g} MP" * (mode != "stand")
            yield f"  {names[move['unit']]} {how} {at}, facing {move['facing']}{cost}"
        shots = game.shots[game.shots["turn"] == turn]
        for unit in dict.fromkeys(shots["unit"].tolist()):
            volley = shots[shots["unit"] == unit]
            yield f"  {names[unit]} fires at {names[volley['target'][0]]}: {_line(volley[0])}"
            for shot in volley:
                weapon = (
                    match.units[unit].weapons[shot["weapon"]].name or f"weapon {shot['weapon'] + 1}"
                )
                result = f"hits for {shot['damage']:g}" if shot["damage"] else "misses"
                yield f"    {weapon} needs {shot['needs']}, rolls {shot['roll']} and {result}"
        for fall in game.falls[game.falls["turn"] == turn]:
            yield f"  {names[fall['unit']]} is destroyed"
    verdict = {1: "A wins", 0: "B wins"}.get(game.results.item(), "A draw")
    standing = [
        f"{name} {armour:g}" for name, armour in zip(names, game.armour[0], strict=True) if armour
    ]
    yield f"{verdict}. Armour left: {', '.join(standing) or 'none'}"


def _line(shot: np.void) -> str:
    """What a shot's line of fire is like."""
    terms = [
        f"range {shot['range']}",
        f"{SIDES[shot['side']]} side",
        *["cover"] * bool(shot["cover"]),
    ]
    return ", ".join(terms + [f"terrain +{shot['modifier']}"] * bool(shot["modifier"]))
