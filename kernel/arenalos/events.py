"""What happens to a hex arena during a game.

Each event returns a new arena and a report, and leaves the old arena as it was. A label means the
same place in every state. Dice come from the generator that you pass as `rng`, or are the real ones
that you list as `dice`.

>>> import arenalos
>>> from arenalos import events
>>> arena, report = events.destroy(arenalos.load("factory"), "0613@0")
>>> print(report)
Wall section 0613@0 is destroyed, and leaves rubble.
"""

from arenalos._hex.model.events.damage import damage, destroy
from arenalos._hex.model.events.dice import fill_tanks, roll_starts
from arenalos._hex.model.events.ground import burn_woods, collapse_building
from arenalos._hex.model.events.lifts import call_lift, end_turn, load_lift, move_lift
from arenalos._hex.model.events.outcome import Outcome, Report
from arenalos._hex.model.events.smoke import light_fire, place_smoke, put_out_fire, turn_wind

__all__ = [
    "Outcome", "Report", "burn_woods", "call_lift", "collapse_building", "damage", "destroy",
    "end_turn", "fill_tanks", "light_fire", "load_lift", "move_lift", "place_smoke", "put_out_fire",
    "roll_starts", "turn_wind",
]  # fmt: skip
