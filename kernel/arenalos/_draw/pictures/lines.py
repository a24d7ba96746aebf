"""One line of sight: from the side, from above, and in words."""

from matplotlib.figure import Figure

from arenalos._core.positions import Position
from arenalos._core.query import Query
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.pictures.maps import Maps
from arenalos._draw.scenery import looks


def line(query: Query, origin: Position, to: Position) -> Figure:
    maps, sight = Maps(query.arena), query.sight(origin, to)
    verdict = "No line of sight"
    if sight.visible:
        cover = "in cover" if sight.cover else "no cover"
        verdict = ", ".join(["Visible", cover, *maps.drawing.describe_modifiers(sight)])
    title = f"{query.arena.name}: {sight.attacker} to {sight.target}"
    facts = (
        f"Range in {query.game.traits.distance_unit}: {sight.range:g}. Rules: {query.rules.name}."
    )
    sheet = Sheet(title, f"{verdict}. {facts} {maps.describe_units(query)}")
    sheet.notes += [text[:1].upper() + text[1:].removesuffix(".") + "." for text in sight.reasons]
    maps.drawing.draw_line(sheet, sight, query)
    maps.mark(sight.target, looks.TARGET, "T")
    maps.mark(sight.attacker, looks.ATTACKER, "A")
    return sheet.finish()
