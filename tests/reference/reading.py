"""Well-formed boards and arena files as scenes, for the cases that come as files."""

import re
import tomllib

from tests.reference.scene import Floor, Ground, Place, Scene, Smoke, Wall


def read_scene(path, interiors=False):
    text = path.read_text(encoding="latin-1")
    return read_board(text, interiors) if path.suffix == ".board" else read_arena(text)


def read_hex(label):
    """(hex, half)."""
    digits, half = re.fullmatch(r"(\d+)([wens]?)", label).groups()
    middle = len(digits) // 2
    return (int(digits[:middle]) - 1, int(digits[middle:]) - 1), half


def read_place(label):
    hex, level = label.split("@")
    return Place(*read_hex(hex), int(level))


def read_ground(level, terrains):
    words = [word.split(":") for word in terrains.split(";") if word]
    number = {name: int(value) for name, value, *_ in words}
    exits = {name: int(rest[0]) for name, _, *rest in words if rest}
    return Ground(
        level=level,
        depth=number.get("water", 0),
        woods=number.get("woods", 0) or number.get("jungle", 0),
        jungle="jungle" in number,
        foliage=number.get("foliage_elev"),
        building=number.get("bldg_elev", 0),
        exits=exits.get("building", 0),
        tank=number.get("fuel_tank_elev", 0),
        industry=number.get("heavy_industrial", 0),
        fields="planted_fields" in number,
        geyser=number.get("geyser", 0),
        screen="screen" in number,
        smoke=number.get("smoke", 0),
        bridge=number.get("bridge_elev"),
        ice="ice" in number,
    )


def read_board(text, interiors=False):
    columns, rows = map(int, re.search(r"^size (\d+) (\d+)", text, re.MULTILINE).groups())
    lines = re.findall(r'^hex \d+ (-?\d+) "(.*?)"', text, re.MULTILINE)
    assert len(lines) == columns * rows
    ground = {
        (i % columns, i // columns): read_ground(int(level), terrains)
        for i, (level, terrains) in enumerate(lines)
    }
    return Scene((columns, rows), ground, interiors=interiors)


def read_parts(labels):
    parts = []
    for word in labels.split():
        (first, half), (last, _) = read_hex(word.split("-")[0]), read_hex(word.split("-")[-1])
        columns, rows = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
        parts += [((column, row), half) for column in columns for row in rows]
    return parts


def read_wall(entry):
    points = [point.partition(":") for point in entry["path"]]
    path = tuple((read_hex(label)[0], int(hour) if hour else None) for label, _, hour in points)
    return Wall(path, tuple(entry["levels"]), entry.get("thickness", 0.1))


def read_arena(text):
    document = tomllib.loads(text)
    columns, rows = document["size"]
    keys = {(column, row): {} for column in range(columns) for row in range(rows)}
    for entry in document.get("terrain", []):
        for hex, _ in read_parts(entry["hexes"]):
            keys[hex] |= entry
    points = {None: 0, "light": 1, "heavy": 2, "ultra": 3}
    ground = {
        hex: Ground(said.get("level", 0), said.get("water", 0), points[said.get("woods")])
        for hex, said in keys.items()
    }
    floors = []
    for entry in document.get("floor", []):
        holes = read_parts(entry.get("holes", ""))
        parts = tuple(part for part in read_parts(entry["hexes"]) if part not in holes)
        floors.append(Floor(entry["level"], parts, entry.get("standable", True)))
    smokes = [
        Smoke(read_place(label), entry["density"] == "heavy")
        for entry in document.get("smoke", [])
        for label in entry["at"].split()
    ]
    walls, windows = ([*map(read_wall, document.get(kind, []))] for kind in ("wall", "window"))
    return Scene((columns, rows), ground, floors, walls, windows, smokes)
