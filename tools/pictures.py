"""Draw the pictures in docs/images again, all but the page's, which `make screenshot` takes.

Most come from a command in the manual that writes a file of their name. Those of the two-segment
rule are side views from `plot.line`, with the units named as docs/two-segment.md names them.

    python tools/pictures.py
"""

import io
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from matplotlib.patches import Rectangle
from PIL import Image

import arenalos
from arenalos._draw.canvas.saving import in_256_colours, save

DOCS = Path(__file__).resolve().parents[1] / "docs"
IMAGES = DOCS / "images"
UNLISTED = [
    "report tournament -o report.png",
    "show tournament --setup --dpi 80 --compact -o setup.png",
]
"""The commands for pictures that the manual shows with no command of their own."""


class Diagram(NamedTuple):
    """Shots among some Mechs in one of docs/arenas. A shot is two letters and a variant."""

    arena: str
    mechs: dict[str, str]
    shots: list[tuple[str, str]]


DIAGRAMS = [
    Diagram(
        "one-hole",
        {"A": "0101@0", "B": "0107@4", "C": "0104@0"},
        [("AB", "two-segment"), ("AC", "two-segment"), ("CB", "two-segment")],
    ),
    Diagram(
        "half-hex",
        {"A": "0102@0", "B": "0107@4", "C": "0103@0"},
        [("AB", "two-segment"), ("CB", "two-segment")],
    ),
    Diagram(
        "two-floors", {"A": "0101@0", "B": "0107@8"}, [("AB", "two-segment"), ("AB", "one-cut")]
    ),
]


def side_view(diagram: Diagram, letters: str, rules: str) -> Image.Image:
    """One shot's side view, under its verdict, with any other Mech on the line in grey."""
    arena = arenalos.load(DOCS / "arenas" / f"{diagram.arena}.toml")
    ends = [diagram.mechs[letter] for letter in letters]
    figure = arenalos.plot.line(arena, *ends, rules=rules)
    side = figure.axes[0]
    for text in side.texts:
        text.set_text(letters["AT".index(text.get_text())])
    columns = {tick.get_text(): tick.get_position()[0] for tick in side.get_xticklabels()}
    for letter, label in diagram.mechs.items():
        column, level = label.split("@")
        if letter not in letters and column in columns:
            x, feet = columns[column], int(level)
            side.add_patch(Rectangle((x - 0.1, feet), 0.2, 2, color="0.8", zorder=3))
            side.text(x - 0.2, feet + 0.5, letter, color="0.4", ha="right", weight="bold")
    verdict = "sees" if arenalos.line_of_sight(arena, *ends, rules=rules) else "does not see"
    under = "" if rules == arena.rules.name else f", under {rules}"
    title = f"{letters[0]} {verdict} {letters[1]}{under}"
    side.set_title(title, loc="left", weight="bold", y=1)
    for artist in [*figure.axes[1:], *figure.texts, *figure.legends]:
        artist.remove()
    figure.savefig(data := io.BytesIO(), format="png", dpi=100, bbox_inches="tight")
    return Image.open(data)


def draw(diagram: Diagram) -> None:
    """Save a diagram's shots, one under another."""
    views = [side_view(diagram, *shot) for shot in diagram.shots]
    size = max(view.width for view in views), sum(view.height for view in views)
    sheet, top = Image.new("RGB", size, "white"), 0
    for view in views:
        sheet.paste(view, (0, top))
        top += view.height
    in_256_colours(sheet).save(IMAGES / f"{diagram.arena}.png", optimize=True)


def draw_fighting() -> None:
    """Save the picture of the games in docs/guides/compare.md."""
    starts = [["1103", "1303", "1503", "1703"], ["1111@4", "1211@4", "1511@4", "1711@4"]]
    forces, rules = ["brawlers", "snipers"], ["total-warfare", "two-segment"]
    played = arenalos.playout("factory", forces, rules, starts=starts, games=4000)
    figure = arenalos.plot.fighting(played, storeys=[0, 1], area="1001-1813")
    save(figure, IMAGES / "fighting.png", "png", dpi=62, compact=True)


def commands() -> list[str]:
    """Each command that draws a picture which the manual shows."""
    found = list(UNLISTED)
    for page in sorted(DOCS.rglob("*.md")):
        text = page.read_text("utf-8")
        for command, name in re.findall(r"(?m)^arenalos (.* -o (\S+\.png))$", text):
            if f"images/{name})" in text:
                found.append(command)
    return found


if __name__ == "__main__":
    for each in DIAGRAMS:
        draw(each)
    draw_fighting()
    for line in commands():
        arguments = [sys.executable, "-m", "arenalos", *shlex.split(line)]
        subprocess.run(arguments, cwd=IMAGES, check=True)
    report = IMAGES / "report.png"  # `report` has no --compact
    in_256_colours(Image.open(report).convert("RGB")).save(report, optimize=True)
