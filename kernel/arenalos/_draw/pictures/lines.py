"""One line of sight: from the side, from above, and in words."""

from matplotlib.figure import Figure

from arenalos._core.positions import Position
from arenalos._core.query import Query
from arenalos._draw import looks
from arenalos._draw.canvas.sheet import Sheet
from arenalos._draw.canvas.top_view import TopView
from arenalos._draw.games import draw_shot, map_of


def line(query: Query, origin: Position, to: Position) -> Figure:
    """The picture of one shot, with its verdict above and its reasons below."""
    top, sight = TopView(map_of(query.arena)), query.sight(origin, to)
    verdict = "No line of sight"
    if sight.visible:
        cover = "in cover" if sight.cover else "no cover"
        verdict = ", ".join(["Visible", cover, *top.map.describe_modifiers(sight)])
    title = f"{query.arena.name}: {sight.attacker} to {sight.target}"
    facts = (
        f"Range in {query.game.traits.distance_unit}: {sight.range:g}. Rules: {query.variant.name}."
    )
    sheet = Sheet(title, f"{verdict}. {facts} {top.describe_units(query)}")
    sheet.notes += [text[:1].upper() + text[1:].removesuffix(".") + "." for text in sight.reasons]
    if query.function is not None:
        sheet.notes.append(f"A function gives no line, so that of {query.rules.name} is drawn.")
        query = query.under(None)
        sight = query.sight(origin, to)
    draw_shot(sheet, top, query, sight)
    top.mark(sight.target, looks.TARGET, "T")
    top.mark(sight.attacker, looks.ATTACKER, "A")
    return sheet.finish()
