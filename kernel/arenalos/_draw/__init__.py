r"""Pictures of an arena and of its sight, and the page: a map to click on.

    hexes/map.py    tables/map.py       each describes its game's arenas as an `ArenaMap`,
            \        /                  and `games.py` chooses between them
           arena_map.py
            /        \
    canvas/ Panel    sketch.py Sketch   the two `Surface`s on which a map draws its scenery
          |            |
      pictures/      page/              the answers, added on top for either game

`looks.py` has every colour and symbol. Only `canvas/`, `pictures/` and each game's side view need
matplotlib, so the page works without it.
"""
