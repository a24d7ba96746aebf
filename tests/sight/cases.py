"""Small arenas with answers worked out from the rules (model-labelled).

A line of `answers` reads: from, to, the two heights, the rules, the answer, and why. The answer is
`no`, or the hindrance, then `c` for cover, then `+` and the modifier. `-` is the arena's own rules.
The heights are followed by the two kinds, unless both are Mechs.
"""

from typing import NamedTuple


class Lesson(NamedTuple):
    text: str
    answers: str
    suffix: str = ".toml"
    interiors: bool = False


def column(*hexes, answers, interiors=False):
    """A board one hex wide. Each hex is a level and its terrain."""
    return board(
        (1, len(hexes)), {f"01{n:02}": hex for n, hex in enumerate(hexes, 1)}, answers, interiors
    )


def board(size, hexes, answers, interiors=False):
    labels = [f"{c + 1:02}{r + 1:02}" for r in range(size[1]) for c in range(size[0])]
    lines = [f"size {size[0]} {size[1]}"]
    for label in labels:
        level, _, terrain = hexes.get(label, "0").partition(" ")
        lines.append(f'hex {label} {level} "{terrain}" ""')
    return Lesson("\n".join([*lines, "end"]), answers, ".board", interiors)


def arena(size, text, answers):
    return Lesson(f'format = 1\ngrid = "hex"\nsize = {list(size)}\n{text}', answers)


def house(height, exits=0):
    return f"0 building:2:{exits};bldg_cf:40;bldg_elev:{height}"


ON_BOARDS = {
    "points": column(
        "0", "0 woods:1", "0 smoke:1", "0 jungle:2", "0",
        answers="""
        0101@0 0103@0 22 - 1+2 the target's own smoke adds to the modifier alone
        0101@0 0104@0 22 - 2+4 and never blocks
        0102@0 0105@0 22 - no smoke and jungle make three points together
        0102@0 0105@0 22 total-warfare,blocking_points=4 3+3 unless four are needed
        0101@2 0105@0 22 - 2+2 from above, only the trees beside the lower unit count
        0104@0 0104@0 22 - 0+2 a position sees itself
        0102@0 0104@0 22 total-warfare,smoke_height=1 0+2 low smoke is under both eyes
        0101@0 0103@0 22 total-warfare,woods_height=1 0+1 and so are low woods
        """,
    ),
    "smoky wood": column(
        "0", "0 woods:2;smoke:1", "0", "0 woods:3", "0",
        answers="""
        0101@0 0103@0 22 - no smoke adds to the woods that it is in
        0101@0 0103@0 22 master-rules 2+2 or replaces them
        0103@1 0105@1 22 - no ultra woods are three levels high
        0103@2 0105@2 22 - 0+0 and no more
        """,
    ),
    "crops": column(
        "0", *["0 planted_fields:1"] * 7, "0",
        answers="""
        0101@0 0107@0 11 - 2+2 five fields give one for every two
        0101@0 0108@0 11 - no the sixth blocks
        0101@0 0109@0 12 - 0+0 a Mech is above all but the one beside the vehicle
        0109@0 0101@0 21 - 0+0 whichever of them looks
        0101@0 0102@0 21,mech,infantry - 0+1 infantry hide in their own field
        0101@0 0102@0 21,mech,tracked - 0+0 and nothing else does
        """,
    ),
    "works": column(
        "0", *["0 heavy_industrial:2"] * 2, "0 heavy_industrial:2;woods:2", "0",
        answers="""
        0101@0 0104@0 22 - 2+5 industry round the target adds one
        0104@9 0102@1 22 - 0+0 unless its top is above it
        0102@0 0105@0 22 - 4+4 it has a count of its own
        0101@0 0105@0 22 - no and three block
        """,
    ),
    "springs": column(
        "0", "0 geyser:1", "0", "0 geyser:2", "0", "0 screen:1", "0",
        answers="""
        0101@0 0103@0 22 - 0+0 a geyser at rest
        0103@0 0105@0 22 - no one that erupts
        0104@0 0105@0 22 - no a unit in the plume is blind
        0104@2 0105@0 22 - 0+0 one above it is not
        0105@9 0107@9 22 - no a screen blocks at any height
        """,
    ),
    "bank": column(
        "0", "0", "1", "0", "0 fuel_tank:1:0;fuel_tank_cf:15;fuel_tank_elev:2", "0",
        answers="""
        0101@0 0104@0 22 - 0c+1 ground at the target's eye and beside it
        0104@0 0101@0 22 - 0+0 cover is not mutual
        0101@0 0104@0 22 master-rules 0c+3 and is worth more in older rules
        0101@1 0104@0 22 - 0+0 a higher attacker sees past it
        0101@0 0104@0 21 - no a vehicle is hidden altogether
        0101@0 0104@0 22,mech,tracked - 0+0 or, if it is tall, in plain sight
        0101@0 0104@1 21,mech,vtol - 0+0 as a VTOL is, just over the bank
        0104@0 0106@0 22 - no a fuel tank is solid
        """,
    ),
    "slope": column(
        "0", "2", "0", "0", "0", "0", "6",
        answers="""
        0101@0 0107@6 22 - no a knoll beside the lower unit
        0101@0 0107@6 22 diagram 0+0 is under the sloping line
        0101@0 0107@6 22 geometric 0+0 and just under the ray
        0101@0 0107@6 21 geometric no which meets it on the way to a lower eye
        """,
    ),
    "shadow": column(
        "0", "0", "4", "0", "0", "0", "4",
        answers="""
        0101@0 0107@4 22 - 0+0 the hill is neither beside a unit nor above both
        0101@0 0107@4 22 dead-zones no but the lower unit is in its shadow
        0101@0 0107@4 22 diagram no and it reaches the sloping line
        0101@0 0107@8 22 dead-zones 0+0 a helicopter sees into the shadow
        """,
    ),
    "lake": column(
        "0 water:3", "0 water:2", "0 water:1", "0", "0 water:2", "0 water:1",
        answers="""
        0101@-3 0103@-1 22 - 0+1 a submerged Mech sees a wading one
        0101@-3 0103@-1 21 - 0+0 and a vehicle on the bed
        0101@-3 0103@-1 11 - no unless the bed between them is too high
        0102@-2 0104@0 22 - no never a dry unit
        0102@-2 0105@-2 22 - no nor anything across land
        0104@0 0106@-1 22 - 0+1 wading gives the modifier and not the flag
        0104@0 0106@-1 22 master-rules 0+2 which is two in older rules
        0104@0 0106@-1 22,mech,tracked - 0+0 and only to a Mech
        0104@0 0101@-3 21,mech,hover - 0+0 a hovercraft is on the water
        0101@-3 0104@0 12,hover,mech - 0+0 when it attacks too
        0101@-3 0102@-2 12,hover,mech - no so it does not see a submerged Mech
        0102@-2 0101@-3 21,mech,vtol - no which sees nothing that floats
        0101@-3 0101@-3 12,hover,mech - no even in its own hex
        0104@0 0106@-1 22 total-warfare,sight_range=2 0+1 at the limit of sight
        0104@0 0106@-1 22 total-warfare,sight_range=1 no and past it
        0104@0 0101@-3 21,mech,tracked - no where a tank is on the bed
        0103@-1 0106@-1 22 - 0c+1 with cover as well, it is given once
        """,
    ),
    "decks": column(
        "0 water:2;ice:1", "0", "0", "0 bridge:1:9;bridge_cf:40;bridge_elev:1", "0",
        answers="""
        0104@0 0104@1 22 - 0+0 a board's own rules ignore a bridge
        0104@0 0104@1 22 two-segment no which is otherwise a floor
        0102@0 0105@0 22 two-segment 0c+1 and gives cover at the eye
        0102@0 0105@0 22 - 0+0 unless it is ignored
        0101@0 0103@0 22 - 0+0 ice is a position
        0101@-2 0101@0 22 - no dry and submerged, in one hex
        """,
    ),
    "divided": board(
        (5, 2),
        {"0201": "0 woods:2", "0302": "0 smoke:1", "0402": "1"},
        """
        0102@0 0502@0 22 - no the defender takes the side that blocks over the one that covers
        0502@0 0102@0 22 - no both ways
        0102@0 0502@0 22 total-warfare,divided=attacker 1c+2 the attacker takes the open side
        0102@0 0302@0 22 - 2+3 the defender takes the larger hindrance
        0102@0 0302@0 22 total-warfare,divided=attacker 0+1 and the attacker the smaller
        0101@0 0301@0 22 - 2+2 one side is off the map
        """,
    ),
    "tie": board(
        (3, 2),
        {"0201": "0 woods:1", "0202": "1"},
        """
        0102@0 0302@0 22 - 0c+1 on a tie the defender has cover
        0102@0 0302@0 22 total-warfare,divided=attacker 1+1 and the attacker denies it
        """,
    ),
    "shoal": board(
        (5, 2),
        {"0102": "1 water:2", "0202": "0 water:5", "0302": "1 water:3", "0402": "1 water:2",
         "0502": "1 water:3"},
        """
        0102@-1 0502@-2 13 total-warfare,divided=attacker 0+0 under water, on the wet side
        0102@-1 0502@-2 13 dead-zones,divided=attacker no but the dry side casts its shadow too
        """,
    ),
    "indoors": column(
        house(3, 8), house(3, 9), house(3, 9), house(3, 9), house(3, 1), house(3), "0",
        interiors=True,
        answers="""
        0101@0 0104@0 22 - 2+2 each hex between adds one
        0101@0 0105@0 22 - no and three block
        0101@0 0103@1 22 - 2+2 so does each level
        0101@0 0101@2 22 - 2+2 in one hex too
        0104@0 0106@0 22 - no the house next door is another building
        0107@9 0106@2 22 - 0c+1 a Mech with its head through the roof has cover from anywhere
        """,
    ),
}  # fmt: skip

_ALONG_THE_DIVIDING_LINE = """
    0201@0 0207@5 22 geometric no a ray between two halves meets the floor of either
    0201@0 0207@5 22 - 0+0 the walk rises where there is none
    0203@0 0205@5 22 - 0+0 as it may in the higher unit's own hex
"""

IN_ARENAS = {
    "hatch": arena(
        (4, 10),
        'floor = [{ level = 3, hexes = "0101-0410", holes = "0306" }]',
        """
        0301@0 0309@3 22 - 0+0 up through the hatch
        0309@3 0301@0 22 - 0+0 and down
        0301@0 0309@0 22 - 0+0 one storey
        0305@0 0309@3 22 - 0+0 from the hex before it
        0306@0 0309@3 22 - no from right under it, the next floor is in the way
        0306@0 0307@3 22 - 0+0 but a neighbour on the lip is seen
        0308@0 0309@3 22 - no neighbours with no opening
        0101@0 0109@3 22 - no a line that misses the hatch
        0309@0 0309@3 22 - no one hex, two storeys
        0306@0 0306@3 22 - no in the hatch too
        0306@3 0306@9 21,mech,vtol - 0+0 but open air has no storeys
        0309@0 0309@3 22 total-warfare 0+0 unless floors are ignored
        0301@0 0309@3 22 solid-floors no solid floors hide the hatch
        0303@0 0310@3 22 geometric no the ray meets the far edge of the hatch
        0303@0 0309@3 22 geometric 0+0 a steeper one passes through
        """,
    ),
    "corner": arena(
        (2, 6),
        'floor = [{ level = 3, hexes = "0101-0206", holes = "0104" }]',
        """
        0101@0 0205@3 22 - 0+0 the line touches one corner of the hole
        0101@0 0204@3 22 - no this one just misses it
        """,
    ),
    "stairs": arena(
        (1, 8),
        """
        floor = [
            { level = 3, hexes = "0101-0108", holes = "0103" },
            { level = 6, hexes = "0101-0108", holes = "0105" },
        ]
        smoke = [{ at = "0104@3", density = "light" }, { at = "0107@3 0102@6", density = "heavy" }]
        """,
        """
        0101@0 0108@6 22 - 0+0 through both holes, passing over the smoke between them
        0101@0 0108@6 22 two-segment,smoke_height=5 1+1 which is unavoidable up to the ceiling
        0101@0 0108@6 22 one-cut no that takes two cuts
        0101@0 0106@3 22 one-cut 1+1 and one floor takes one
        0108@0 0101@6 22 - no the holes are in the wrong order
        0106@3 0108@3 22 - 2+2 smoke on their storey
        0106@0 0108@0 22 - 0+0 not the one below
        0106@0 0108@0 22 total-warfare 0+0 even if floors are ignored
        0106@6 0108@6 22 two-segment,smoke_height=5 0+0 nor the one above
        """,
    ),
    "ledge": arena(
        (1, 3),
        """
        terrain = [{ hexes = "0101", level = 2 }, { hexes = "0102", woods = "light" }]
        floor = [{ level = 2, hexes = "0102" }]
        smoke = [{ at = "0102@2", density = "light" }]
        """,
        """
        0102@0 0101@2 22 - no the line can neither rise under the floor nor enter the hill
        0102@0 0101@2 22 solid-floors no with solid floors too
        0102@0 0101@2 22 total-warfare 0+0 without the floor it rises at once
        0103@0 0102@0 22 smoke=replaces 0+1 smoke upstairs leaves the woods below
        """,
    ),
    "crawl": arena(
        (1, 6),
        """
        terrain = [{ hexes = "0102", level = 1 }, { hexes = "0106", level = 4 }]
        floor = [{ level = 1, hexes = "0101" }, { level = 5, hexes = "0103-0105" }]
        """,
        """
        0101@0 0103@0 22 - no a low ceiling brings the eye under the bank
        0101@0 0103@0 22 total-warfare 0c+1 which it would see over
        0103@0 0106@4 22 - 0c+1 the line rises in the target's hex, and the floor covers it
        0103@5 0106@4 22 - 0+0 not from above
        """,
    ),
    "loft": arena(
        (1, 9),
        """
        terrain = [{ hexes = "0109", level = 3 }]
        floor = [
            { level = 3, hexes = "0101-0104" },
            { level = 6, hexes = "0101-0104", standable = false },
        ]
        wall = [{ path = ["0104:7", "0104:5"], levels = [0, 6] }]
        window = [{ path = ["0104:7", "0104:5"], levels = [4, 5] }]
        """,
        """
        0102@0 0109@3 22 - no the ground floor is sealed
        0102@0 0109@20 22 - no from any height
        0102@3 0109@3 22 - 0+0 through the window
        0109@3 0104@3 22 - 0+0 whose sill is no cover
        0107@0 0102@3 22 - 0+0 the line rises outside and comes in
        0102@3 0109@3 11 - no both eyes are under the sill
        0102@3 0109@3 22 diagram 0+0 a level line through the window
        0107@0 0102@3 22 diagram no a sloping one is too low there
        """,
    ),
    "parapet": arena(
        (1, 7),
        """
        floor = [{ level = 3, hexes = "0101-0103 0104n" }]
        wall = [{ path = ["0104:9", "0104:3"], levels = [0, 3] }]
        """,
        """
        0105@0 0101@3 22 - no the hex beside the lower unit holds the floor, in its far half
        0106@0 0101@3 22 - 0+0 one hex further back it does not count
        0105@0 0104n@3 22 - 0+0 nor between neighbours
        """,
    ),
    "fences": arena(
        (7, 6),
        """
        wall = [
            { path = ["0103:3", "0103:5"], levels = [0, 3], thickness = 0.57 },
            { path = ["0403:9", "0403:11"], levels = [0, 3], thickness = 0.58 },
            { path = ["0704:7", "0704:5"], levels = [0, 1] },
        ]
        """,
        """
        0101@0 0106@0 22 - 0+0 the line misses a wall's end by a hair
        0401@0 0406@0 22 - no and touches a thicker one
        0701@0 0705@0 22 - 0c+1 a low wall on the target's hexside
        0701@0 0706@0 22 - 0+0 is no cover a hex further on
        0701@0 0705@0 21 - no and hides a vehicle behind it
        """,
    ),
    "west floor": arena(
        (3, 7),
        """
        wall = [{ path = ["0204:12", "0204:6"], levels = [0, 1] }]
        floor = [{ level = 4, hexes = "0204w" }, { level = 5, hexes = "0207" }]
        """,
        _ALONG_THE_DIVIDING_LINE,
    ),
    "east floor": arena(
        (3, 7),
        """
        wall = [{ path = ["0204:12", "0204:6"], levels = [0, 1] }]
        floor = [{ level = 4, hexes = "0204e" }, { level = 5, hexes = "0207" }]
        """,
        _ALONG_THE_DIVIDING_LINE,
    ),
    "partition": arena(
        (7, 7),
        """
        wall = [{ path = ["0302:12", "0306:6"], levels = [0, 3] }]
        floor = [{ level = 3, hexes = "0304e 0403-0505" }]
        smoke = [{ at = "0303e@0", density = "heavy" }]
        """,
        """
        0304w@0 0304e@0 22 - no the wall is between the halves
        0304w@3 0304e@3 22 - 0+0 above it they see each other
        0304w@0 0304e@3 22 - no one hex, two storeys
        0304w@0 0104@0 22 - 0+0 a half sees out on its own side
        0304e@0 0104@0 22 - no and not through the wall
        0304e@3 0104@0 22 - 0+0 but over it, from the edge of a floor
        0302w@0 0306w@0 22 - 0+0 along the wall, clear of the smoke
        0302e@0 0306e@0 22 - 2+2 along its other face, through the smoke
        0302w@0 0306e@0 22 - no across it
        0301@0 0307@0 22 - no down the wall itself
        """,
    ),
}

LESSONS = ON_BOARDS | IN_ARENAS
