"""A range limit is the rules' own range, and a place with no room is never a place to hide."""

import csv
import dataclasses
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import load_npz

import arenalos
from arenalos import ArenaError, Model, los_matrix
from arenalos._cli.main import main
from arenalos.bulk import write_matrix
from arenalos.tabletop import Piece, fits
from tests.ranges import shot_ranges
from tests.tables.generate import random_table

TANK, OVAL = Model(hull=(4.6, 3), height=2, facing=90), Model("120x92mm", 3, facing=25)


def test_two_hulls_are_in_range_though_their_centres_are_not(tournament, tmp_path):
    hulls = dict.fromkeys(("attacker", "target"), Model(hull=(4.6, 3)))
    assert arenalos.line_of_sight(tournament, "30,22", "21,14", **hulls).range < 7
    assert tournament.ranges(["30,22"], ["21,14"]) > 12
    near = write_matrix(tournament, tmp_path / "m.npz", rows=["30,22"], max_range=12, **hulls)
    assert near.pair(0, "21,14").visible
    assert arenalos.exposure(tournament, ["30,22"], max_range=12, **hulls)[
        tournament.index("21,14")
    ]


@pytest.mark.parametrize(
    ("seed", "attacker", "target", "rules"),
    [(0, None, None, "house"), (1, TANK, OVAL, "toe-in"), (2, OVAL, None, "11th")],
)
def test_limits_keep_exactly_the_shots_in_range(tmp_path, seed, attacker, target, rules):
    table = random_table(seed, size=(40, 30), pieces=7, grid_step=1.5)
    assert len(table.labels) > 400  # so that the spatial index is used
    keywords = {"attacker": attacker, "target": target, "rules": rules}
    ranges, whole = shot_ranges(table, **keywords), los_matrix(table, **keywords)
    for limit in 0, 4.74:
        expected = whole.cells * (ranges <= limit)
        near = write_matrix(table, tmp_path / f"{limit}.npz", max_range=limit, **keywords)
        assert np.array_equal(near.cells, expected)
        assert np.array_equal(np.ma.getmaskarray(near.visible), np.ma.getmaskarray(whole.visible))
        counts = arenalos.exposure(table, max_range=limit, **keywords)
        assert np.array_equal(np.ma.filled(counts, 0), np.count_nonzero(expected, axis=0))


def test_each_variant_of_a_comparison_has_its_own_range():
    table, rules = arenalos.load("tournament", grid_step=2), ["true-sight", "house"]
    found = arenalos.compare(table, rules, max_range=3)
    near = [shot_ranges(table, rules=each) <= 3 for each in rules]
    old, new = (los_matrix(table, rules=r).visible & n for r, n in zip(rules, near, strict=True))
    assert found.pairs == (near[0] | near[1]).sum() > near[0].sum()
    assert (found.variants[1].gained, found.variants[1].lost) == (
        (new > old).sum(),
        (new < old).sum(),
    )


@pytest.fixture(scope="module")
def coarse():
    return arenalos.load("tournament", grid_step=3)


def offered(flags):
    """The positions that some flags select, read in each of the usual ways."""
    indices = np.arange(len(flags))
    ways = indices[flags], np.flatnonzero(flags), np.where(flags)[0], indices[np.asarray(flags)]
    assert len({*map(tuple, ways), tuple(n for n in indices if flags[n])}) == 1
    assert flags.sum() == len(ways[0])
    return ways[0].tolist()


def test_no_room_is_never_offered_as_unseen(coarse, tmp_path):
    room, origin = fits(coarse, TANK), ["3,3@0"]
    los = los_matrix(coarse, target=TANK, rows=origin)
    hidden = np.flatnonzero((los.cells[0] == 0) & room).tolist()
    assert hidden and not room.all()
    los.save(tmp_path / "bits.npz", visibility_only=True)
    written = write_matrix(coarse, tmp_path / "m.npz", target=TANK, rows=origin, max_range=99)
    copies = arenalos.load_matrix(tmp_path / "bits.npz"), written, pickle.loads(pickle.dumps(los))

    def own(arena, attacker, target):
        usual = los_matrix(arena, attacker=attacker, target=target)
        return usual.replace(visible=np.ma.filled(usual.visible, True))

    for each in (los, *copies, los_matrix(coarse, target=TANK, rows=origin, rules=own)):
        seen = each.visible
        for flags in (
            ~seen.any(axis=0),
            ~seen.any(axis=0) & room,
            np.logical_not(np.any(seen, axis=0)),
            (~seen).all(axis=0),
            seen.sum(axis=0) == 0,
            ~seen[0],
            ~each.row(0).visible,
        ):
            assert offered(flags) == hidden
        assert [each.pair(0, n).placed for n in range(len(room))] == room.tolist()
    for limit in None, 99:
        counts = arenalos.exposure(coarse, origin, target=TANK, max_range=limit)
        assert offered(counts == 0) == offered(counts < 1) == hidden
        assert room[counts.argmin()]
    assert offered(~arenalos.field_of_view(coarse, origin, target=TANK)) == hidden
    seen = los.visible.any(axis=0)
    assert type(~seen & room) is type(room & ~seen) is np.ndarray
    assert offered(~seen & np.ones_like(room)) == offered(~(seen & np.ones_like(room))) == hidden
    np.save(tmp_path / "flags.npy", los.visible)
    assert np.array_equal(np.load(tmp_path / "flags.npy"), los.cells != 0)


def test_arrays_are_plain_where_all_have_room(coarse):
    for array in los_matrix(coarse).visible, arenalos.exposure(coarse, [0]):
        assert type(array) is np.ndarray


def test_exports_list_the_places_with_no_room(coarse, tmp_path):
    los, room = los_matrix(coarse, target=TANK, rows=["3,3@0"]), fits(coarse, TANK)
    los.save(saved := tmp_path / "m.npz")
    for name in "seen.csv", "seen.npz":
        CliRunner().invoke(main, ["export", str(saved), "-o", str(tmp_path / name)])
    lines = list(csv.DictReader((tmp_path / "seen.csv").read_text().splitlines()))
    labels = np.array(coarse.labels)
    assert set(labels) - {line["target"] for line in lines} == set(labels[~los.visible[0]])
    assert [line["target"] for line in lines if line["attacker"] == "no room"] == [*labels[~room]]
    assert load_npz(tmp_path / "seen.npz").nnz == los.visible.sum()
    with np.load(tmp_path / "seen.npz") as file:
        assert np.array_equal(file["absent_columns"], ~room)


def test_a_sparse_array_shows_no_room_as_unseen_only_if_asked(coarse):
    los = los_matrix(coarse, target=TANK, rows=["3,3@0"])
    with pytest.raises(ArenaError, match="no room"):
        los.to_sparse()
    fitting = los_matrix(coarse, target=TANK, rows=["3,3@0"], columns=fits(coarse, TANK))
    assert los.to_sparse(no_room_as_unseen=True).nnz == fitting.to_sparse().nnz > 0


def test_a_comparison_counts_only_pairs_with_room(coarse):
    crate = Piece(kind="container", outline=[(1, 1), (2, 1), (2, 2), (1, 2)], height=0.02)
    after = dataclasses.replace(coarse, pieces=(*coarse.pieces, crate))
    found = arenalos.compare(coarse, after=after, target=TANK)
    room = fits(after, TANK)
    assert room.sum() < fits(coarse, TANK).sum()
    assert found.pairs == len(room) * room.sum()
    before, later = (los_matrix(each, target=TANK).cells[:, room] != 0 for each in (coarse, after))
    assert found.variants[1].lost == (before > later).sum()


def test_no_picture_is_drawn_from_a_place_with_no_room(coarse):
    tight = coarse.labels[fits(coarse, TANK).argmin()]
    with pytest.raises(ArenaError, match="no room to stand"):
        arenalos.plot.view(coarse, tight, attacker=TANK)
