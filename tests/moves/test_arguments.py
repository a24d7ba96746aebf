"""Indices, labels, slices, masks and masked arrays mean the same in both games."""

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, rank_moves
from arenalos.moves import Enemy, move_table, rank_batch, reachable


@pytest.fixture(scope="module", params=["factory", "tournament"])
def arena(request):
    return arenalos.load(request.param, **{"grid_step": 2} if request.param != "factory" else {})


def mask(arena, *indices):
    return np.isin(np.arange(len(arena.labels)), indices)


def lists(batch):
    return [array.tolist() for array in batch]


@pytest.mark.parametrize("role", ["enemies", "friends"])
def test_every_way_to_name_the_other_units(arena, role):
    expected = rank_moves(arena, 10, **{role: [9, 11]})
    assert expected != rank_moves(arena, 10, **{role: [9]})
    hidden = np.ma.masked_equal([9, 999_999, 11], 999_999)
    for units in (
        [arena.labels[9], np.int16(11)],
        np.array([9, 11], np.uint8),
        [Enemy(9), Enemy(arena.labels[11])],
        range(9, 12, 2),
        slice(9, 12, 2),
        mask(arena, 9, 11),
        mask(arena, 9, 11).tolist(),
        np.ma.array(mask(arena, 9, 11, 12), mask=mask(arena, 12)),
        hidden,
        list(hidden),
        np.ma.array([9, 12, 11], mask=[0, 1, 0]),
    ):
        assert rank_moves(arena, arena.labels[10], **{role: units}) == expected, units


@pytest.mark.parametrize("role", ["enemies", "friends"])
@pytest.mark.parametrize("under", [21, 999_999, -7])
def test_a_masked_entry_of_a_batch_is_no_unit(arena, role, under):
    expected = lists(rank_batch(arena, [10, 20], top=None, **{role: [[400, 11], [400, -1]]}))
    rows = np.ma.masked_equal([[400, 11], [400, under]], under)
    labels = np.ma.array([[arena.labels[n] for n in (400, 11)]] * 2, mask=rows.mask)
    for units in rows, rows.astype("u8"), list(rows), [list(row) for row in rows], labels:
        assert lists(rank_batch(arena, [10, 20], top=None, **{role: units})) == expected


def test_a_slice_or_a_mask_gives_the_states_of_a_batch(arena):
    expected = lists(rank_batch(arena, [10, 20]))
    for at in slice(10, 21, 10), range(10, 21, 10), mask(arena, 10, 20):
        assert lists(rank_batch(arena, at)) == expected


@pytest.mark.parametrize("name", ["at", "walk", "facing", "jump", "tons"])
@pytest.mark.parametrize("under", [2, 999_999_999])
def test_what_a_state_needs_cannot_be_masked(arena, name, under):
    with pytest.raises(ArenaError, match=name):
        rank_batch(arena, **{"at": [10, 20], name: np.ma.masked_equal([1, under], under)})
    with pytest.raises(ArenaError):
        rank_moves(arena, **{"at": 10, name: np.ma.array(under, mask=True)})


def test_a_masked_entry_selects_no_move(arena):
    moves = rank_moves(arena, 10)
    assert moves[np.ma.masked_equal([2, 1, 0], 1)] == [moves[2], moves[0]]
    assert moves[np.ma.array(np.ones(len(moves), bool), mask=np.arange(len(moves)))] == moves[:1]


@pytest.mark.parametrize("under", [11, 999_999])
def test_a_masked_entry_is_in_the_way_of_no_search(under):
    unit = move_table(arenalos.load("factory")), 10, 1, 4, 0, 50
    expected = reachable(*unit, np.array([9]), []).tolist()
    assert reachable(*unit, np.ma.masked_equal([9, under], under), []).tolist() == expected
    with pytest.raises(ArenaError, match="enemies must be an array of indices"):
        reachable(*unit, np.array([9.5]), [])
