"""Rules, units and terrain as the plain numbers that jitted code takes."""

import functools

from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.layout import Layout
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Ints, Levels, Settings
from arenalos._hex.sight.kernel.compile import Land

_TESTS = {"adjacent": arrays.ADJACENT, "diagram": arrays.DIAGRAM, "geometric": arrays.GEOMETRIC}
_USUAL_WOODS = 2  # levels
_PLANES = len(Land._fields) - 1  # those with which a `Terrain` begins


@functools.lru_cache(maxsize=64)
def body_of(unit: Unit) -> Body:
    """A unit, as the kernels take it. At one level high, a Mech has no legs to hide."""
    kind = unit.kind
    return Body(
        unit.height,
        int(kind == "mech" and unit.height > 1),
        int(kind in ("hover", "vtol")),
        int(kind == "infantry"),
    )


def body_on(layout: Layout | None, unit: Unit, is_target: bool) -> Body:
    """`body_of`, less what `place_unit` cannot use on a layout. None stands for any layout."""
    body = body_of(unit)
    # Fields add only to a unit's own modifier, which counts only for a target.
    if body.hides_in_fields and not (is_target and (not layout or layout.terrain.fields.any())):
        body = body._replace(hides_in_fields=0)
    if body.floats and layout and not layout.terrain.depth.any():
        column, row, _, level = layout.positions.T
        if (level >= layout.terrain.level[column, row]).all():
            body = body._replace(floats=0)
    return body


def settings_of(rules: Rules) -> Settings:
    """The rules that bear on a line, as the kernels take them."""
    return Settings(
        _TESTS[rules.intervening],
        int(rules.floors == "solid"),
        int(rules.dead_zones),
        rules.blocking_points,
        rules.cover_modifier,
        rules.wading_modifier,
        int(rules.divided == "attacker"),
        int(rules.smoke == "replaces"),
        int(rules.one_cut),
        arrays.ANY_RANGE if rules.sight_range is None else rules.sight_range,
    )


def thickets_of(rules: Rules) -> tuple[int, ...]:
    """The fields of a `Thickets`: the rules that bear on woods and smoke."""
    smoke = rules.light_smoke_points, rules.heavy_smoke_points
    woods = rules.light_woods_points, rules.heavy_woods_points, rules.ultra_woods_points
    return rules.woods_height - _USUAL_WOODS, rules.smoke_height, *smoke, *woods


def land_of(layout: Layout) -> tuple[Levels, ...]:
    """The planes of a `Land`."""
    return *layout.terrain[:_PLANES], layout.split


def floors_and_smoke(layout: Layout, rules: Rules) -> tuple[Ints, Ints]:
    """The layout's floors and smoke, each emptied if the rules ignore it."""
    floors = layout.floors[:0] if rules.floors == "ignored" else layout.floors
    return floors, layout.smoke if rules.smoke_height else layout.smoke[:0]
