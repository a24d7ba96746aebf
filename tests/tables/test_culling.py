"""The tracer's shadows and rays against its search alone, which tries every prism every time."""

from dataclasses import replace

import numpy as np
import pytest

from arenalos import Model, Table, TableRules
from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._jit.decorators import helper, kernel
from arenalos._table.model.places import collisions
from arenalos._table.model.table import solids_of
from arenalos._table.sight.fill import setting_of
from arenalos._table.sight.kernel import search
from arenalos._table.sight.kernel.arrays import BASE, FIRST, NEED, ON_DECK, has_bit
from arenalos._table.sight.kernel.bodies import bodies_of
from arenalos._table.sight.kernel.bundles import new_workspace
from arenalos._table.sight.kernel.convex import body_at
from arenalos._table.sight.kernel.hidden import is_hidden
from arenalos._table.sight.kernel.records import SHOOTING, SHOT_AT, SIGHT, TRACED
from arenalos._table.sight.kernel.search import line_between
from arenalos._table.sight.kernel.trace import trace
from arenalos._table.sight.ray import open_ray
from arenalos._table.sight.shots import NO_RANGES
from arenalos._table.sight.side import Side
from arenalos.tabletop import Piece
from tests.tables.generate import categorised, random_table
from tests.tables.test_exact import TOLERANCE, any_model, box

RULES = [
    TableRules(),
    TableRules(own_base_hidden=True, forest_cover=False),
    TableRules.named("true-sight"),
    TableRules.named("10th"),
    TableRules.named("11th", hidden_in="none", area_cover="none"),
]


@helper
def _search_all(scene, shooters, targets, prisms, work, cells):
    rows, columns = bodies_of(shooters, 0, SIGHT, SHOOTING), bodies_of(targets, 0, SIGHT, SHOT_AT)
    for a in range(len(rows.slots)):
        for b in range(len(columns.slots)):
            blocking = covering = 0
            for prism in range(len(scene.owner)):
                owner = scene.owner[prism]
                if has_bit(rows.ignores[:, owner], a) or has_bit(columns.ignores[:, owner], b):
                    continue
                prisms[0, blocking] = prisms[1, covering] = prism
                blocking += 1
                covering += 1 - has_bit(rows.no_cover[:, owner], a)
            if not line_between(scene, prisms[0, :blocking], rows, a, columns, b, work)[0]:
                continue
            need, body = (
                np.int64(columns.forms[b, NEED]),
                body_at(columns, b, np.int64(columns.forms[b, FIRST])),
            )
            cell = VISIBLE
            if need & BASE and not need & ~np.int64(rows.forms[a, NEED]) & ON_DECK:
                own = prisms[1, :covering]
                cell |= COVER * is_hidden(scene, own, rows, a, body, need, 0.0, work)
            cells[rows.slots[a], columns.slots[b]] = cell


@kernel
def search_all(scene, shooters, targets, cells):
    count = len(scene.owner) + 1
    prisms = np.empty((2, count), np.uint32)
    _search_all(scene, shooters, targets, prisms, new_workspace(count), cells)


def both_ways(seed, count=90):
    """The cells of the tracer and of the search alone, among random places on a random table."""
    rng = np.random.default_rng(abs(seed))
    table = categorised(random_table(abs(seed), (36, 30), int(rng.integers(3, 12))), abs(seed))
    if seed < 0:  # with a round tower, whose corners are so close that rounding could mislead
        rim = 18 + 15j + 4 * np.exp(2j * np.pi * np.arange(500) / 500)
        tower = Piece(kind="container", outline=np.column_stack([rim.real, rim.imag]), height=3)
        table = replace(table, pieces=[*table.pieces, tower])
    rules, spots = RULES[seed % len(RULES)], table.coordinates

    def side():
        model = any_model(rng) if rng.random() < 0.6 else Model()
        chosen = spots[rng.choice(len(spots), count, replace=False)]
        chosen[:, :2] += rng.uniform(-0.5, 0.5, (count, 2)) * rng.integers(2)
        return Side(table, chosen, model, rules, collisions(solids_of(table), chosen, model) >= 0)

    shooters = side()
    targets = shooters if seed % 2 else side()
    setting, ends = setting_of(shooters, targets), (shooters.figures, targets.figures)
    scene, ruling = setting.scenes[SIGHT], setting.layout.terrain.rules
    traced, searched = np.zeros((2, 1, count, count), np.uint8)
    rows, mirror = int(ends[0].counts[0, TRACED]), shooters is targets
    trace(scene, ruling, SIGHT, *ends, shooters.crowd, 0, rows, mirror, NO_RANGES, np.inf, traced)
    search_all(scene, *ends, searched[0])
    return traced[0], searched[0], shooters, targets


def searched_nearby(shooters, targets, row, column):
    """The search's cells for one pair, with each model moved by up to the tolerance."""
    steps = np.outer([0.002, TOLERANCE], np.exp(1j * np.pi / 4 * np.arange(8))).ravel()
    steps = np.column_stack([steps.real, steps.imag, 0 * steps.real])
    ends = [
        Side(side.table, side.spots[at] + steps, side.model, side.rules, np.zeros(16, bool))
        for side, at in ((shooters, row), (targets, column))
    ]
    cells = np.zeros((16, 16), np.uint8)
    search_all(setting_of(*ends).scenes[SIGHT], ends[0].figures, ends[1].figures, cells)
    return cells


# On three more tables, two models overlap inside a forest that neither is in. On the last two, a
# model's back is in a closed doorway, and the rim of its top is hidden there from above.
@pytest.mark.parametrize("seed", [*range(-4, 40), 736, 802, 885, 1984, 4049])
def test_culling_changes_no_answer_by_more_than_the_tolerance(seed):
    traced, searched, *sides = both_ways(seed)
    differences = np.argwhere(traced != searched)
    assert len(np.unique(searched)) > 1
    assert len(differences) <= 2
    for row, column in differences:
        assert traced[row, column] in searched_nearby(*sides, row, column)


def test_a_side_that_is_flush_with_a_body_takes_few_bundles(monkeypatch):
    """A container covers all of a low ruin, which a model sees askew from across the table."""
    outline = box(40, 20, 43, 26)
    pieces = [
        Piece(kind=kind, outline=outline, height=z) for kind, z in (("ruin", 2), ("container", 3))
    ]
    table, planes, free_line = Table(size=(60, 44), pieces=pieces), [], search.free_line
    monkeypatch.setattr(search, "free_line", lambda *given: planes.append(1) or free_line(*given))
    ends = (
        Side(table, np.array([spot]), Model(), TableRules(), np.zeros(1, bool))
        for spot in ((5.0, 5.0, 0.0), (41.0, 22.0, 0.0))
    )
    assert open_ray(*ends) is None
    assert 0 < len(planes) < 2000
