"""Measuring a report. Rows of the matrix shoot and columns are shot at: sight may be one-way."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arenalos._api.games import checked_query
from arenalos._api.nearby import blocks_in_range
from arenalos._api.ranges import ruler_of
from arenalos._base.checks import checked_range
from arenalos._base.errors import ArenaError, ArenaWarning
from arenalos._base.threads import Progress
from arenalos._core.deployment import Deployment, Mask
from arenalos._core.matrix.cell import COVER, VISIBLE
from arenalos._core.matrix.matrix import new_cells
from arenalos._core.query import Query
from arenalos._report.games import deployment_type
from arenalos._report.layout import LayoutReport
from arenalos._report.values import Lane, ObjectiveReport, StagingPlace, ZoneReport

if TYPE_CHECKING:
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._table.model.table import Table

_LANES, _STAGING_PLACES = 3, 3
_APART = 5.0  # in inches or hexes: lanes and staging places nearer than this count as one
_BLOCK = 4_000_000  # pairs


def layout_report(
    table: Table,
    *,
    attacker: Model | None = None,
    target: Model | None = None,
    rules: TableRules | str | RuleFunction | None = None,
    move: float | str | None = None,
    max_range: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> LayoutReport:
    """Measure each deployment zone: its safe places, firing lanes, staging places and objectives.

    In every zone `attacker` is the model that shoots, and `target` the one that is shot at. Each
    has a move of `move` inches, 6 by default. With `max_range`, no shot is longer than that.

    >>> import arenalos
    >>> report = layout_report(arenalos.load("tournament"))
    >>> [zone.name for zone in report.zones], report.imbalance < 0.001
    (['west', 'east'], True)
    """
    from arenalos._table.model.table import checked_table  # Shapely, which hexes do without

    keywords = {"attacker": attacker, "target": target, "progress": progress}
    query = checked_query(checked_table(table), threads=threads, **keywords).under(rules)
    return measure(query, move, max_range=max_range)


def measure(
    query: Query, move: object = None, starts: Sequence[str] = (), max_range: object = None
) -> LayoutReport:
    """The report on an arena of either game. `starts` are labels that replace its own zones."""
    limit = None if max_range is None else checked_range(max_range)
    return _Survey(query, move, starts, limit).report()


def _cells_in_range(query: Query, limit: float | None) -> NDArray[np.uint8]:
    """The cells of the whole matrix, without the shots that are longer than `limit`."""
    if limit is None:
        return query.matrix().cells
    every, ruler = np.arange(query.game.count(query.arena)), ruler_of(query)
    cells, done, silent = new_cells(len(every), len(every)), 0, query._replace(progress=None)
    cells[:] = 0
    for rows, columns in blocks_in_range(query, every, every, limit, _BLOCK):
        in_range = ruler.within(rows, columns, limit)
        cells[np.ix_(rows, columns)] = silent.matrix(rows, columns).cells * in_range
        if query.progress is not None:
            query.progress(done := done + len(rows), len(every))
    return cells


class _Observers:
    """What some attackers, the chosen `rows` of a matrix, see between them.

    Attributes:
        count: How many attackers there are.
        seeing: For each position, how many of them see it.
        clear: How many of them see it with no cover.
        share: `seeing` as a share of `count`.
    """

    def __init__(self, cells: NDArray[np.uint8], rows: Mask) -> None:
        self.count = int(rows.sum())
        self.seeing, self.clear = np.zeros((2, cells.shape[1]), np.int64)
        for block in _blocks(cells, rows):
            sight = cells[block] & (VISIBLE | COVER)
            self.seeing += np.count_nonzero(sight, axis=0)
            self.clear += np.count_nonzero(sight == VISIBLE, axis=0)
        self.share = self.seeing / max(self.count, 1)


class _Survey:
    """An arena's matrix, with where each side is before and after one move.

    Attributes:
        rows, columns: Where the attacker can stand, and where the target can.
        homes: For each zone, where its targets can start.
        deployed, moved: For each zone, where its attackers can start, and be after one move.
        held, within_a_move: For each objective, where a target holds it, or is one move from it.
    """

    def __init__(
        self, query: Query, move: object, starts: Sequence[str], max_range: float | None
    ) -> None:
        self.query, self.arena, self.max_range = query, query.arena, max_range
        arena, shooter, victim = query.arena, query.attacker, query.target
        self.ground: Deployment = deployment_type(query.arena.grid)(arena, query.rules)
        self.move = self.ground.checked_move(move)
        query.game.require_matrix(arena, "Use a larger grid step")
        zones = [self.ground.zones(shooter), self.ground.zones(victim)]
        if starts:
            indices = np.arange(query.game.count(arena))
            zones = [{arena.labels[n]: indices == n for n in map(arena.index, starts)}] * 2
        advice = self.ground.no_room
        self.rows, self.columns = self.ground.stands(shooter), self.ground.stands(victim)
        if not self.rows.any() or not self.columns.any():
            raise ArenaError(f"{arena.name} has no position where the units can stand. {advice}")
        self.cells = _cells_in_range(query, max_range)
        self.deployed = {name: self.rows & zone for name, zone in zones[0].items()}
        self.homes = {name: self.columns & zone for name, zone in zones[1].items()}
        for name, at in self.deployed.items():
            if not (at.any() and self.homes[name].any()):
                message = (
                    f"{arena.name}: the {self.ground.zone} {name!r} has no position where the "
                    f"{'target' if at.any() else 'attacker'} can be deployed, so the sides "
                    f"cannot be compared. {advice}"
                )
                warnings.warn(message, ArenaWarning, stacklevel=4)
        self.moved = {
            name: self.ground.after_move(shooter, at, self.move)
            for name, at in self.deployed.items()
        }
        self.held = {name: at & self.columns for name, at in self.ground.objectives(victim).items()}
        self.within_a_move = {
            name: self.ground.after_move(victim, at, self.move) for name, at in self.held.items()
        }
        self.by_zone = {name: _Observers(self.cells, at) for name, at in self.deployed.items()}

    def report(self) -> LayoutReport:
        everywhere = _Observers(self.cells, self.rows)
        zones = tuple(map(self._zone, self.homes))
        return LayoutReport(
            table=self.arena.name,
            grid=self.arena.grid,
            rules=self.query.variant.name,
            move=self.move,
            max_range=self.max_range,
            positions=len(self.rows),
            visible=_mean(everywhere.share, self.columns),
            imbalance=float(np.ptp([zone.typical for zone in zones] or [0])),
            zones=zones,
            objectives=tuple(self._objective(name, everywhere) for name in self.held),
        )

    def _objective(self, name: str, everywhere: _Observers) -> ObjectiveReport:
        held, zones = self.held[name], self.by_zone.items()
        lines = int(everywhere.seeing[held].sum())
        return ObjectiveReport(
            name=name,
            positions=int(held.sum()),
            exposure=_mean(everywhere.share, held),
            cover=(lines - int(everywhere.clear[held].sum())) / max(lines, 1),
            exposure_from={key: _mean(zone.share, held) for key, zone in zones},
            hidden_from={key: _mean(zone.seeing == 0, held) for key, zone in zones},
        )

    def _zone(self, name: str) -> ZoneReport:
        own, columns = self.by_zone[name], self.columns
        seen, home = own.seeing > 0, self.homes[name]
        others = [key for key in self.homes if key != name]
        facts: dict[str, Any] = {}
        if others:
            enemy = np.any([self.moved[key] for key in others], axis=0)
            threat = _Observers(self.cells, enemy).share
            unseen = np.all([self.by_zone[key].seeing == 0 for key in others], axis=0)
            facts = {
                "safe": self._labels(home & unseen),
                "safe_after_move": self._labels(home & (threat == 0)),
                "threatened": _mean(threat > 0, home),
                "exposure": _mean(threat, home),
                "staging": tuple(self._staging(name, unseen, threat, enemy)),
                "holds_unseen": self._holding(unseen),
                "holds_unseen_after_move": self._holding(threat == 0),
            }
        return ZoneReport(
            name=name,
            positions=own.count,
            target_positions=int(home.sum()),
            sees=_mean(seen, columns),
            sees_without_cover=_mean(own.clear > 0, columns),
            typical=_mean(own.share, columns),
            sees_zones={key: _mean(seen, self.homes[key]) for key in others},
            hidden=self._labels(columns & ~seen),
            sees_after_move=_mean(_Observers(self.cells, self.moved[name]).seeing > 0, columns),
            lanes=tuple(self._lanes(name)),
            **facts,
        )

    def _labels(self, chosen: Mask) -> tuple[str, ...]:
        return tuple(self.arena.labels[index] for index in np.flatnonzero(chosen))

    def _holding(self, chosen: Mask) -> dict[str, int]:
        return {name: int((held & chosen).sum()) for name, held in self.held.items()}

    def _lanes(self, name: str) -> Iterator[Lane]:
        """The longest shots out of a zone, which start apart and end apart: see `Lane`."""
        arena, ruler, xy = self.arena, ruler_of(self.query), self.arena.coordinates[:, :2]
        rows = np.flatnonzero(self.deployed[name])
        columns = np.flatnonzero(self.columns & ~self.homes[name])
        if not (len(rows) and len(columns)):
            return
        lengths = np.concatenate(  # [row, column], or 0 for a shot that cannot be a lane
            [
                (ruler.ranges(some, columns) * (self.cells[some][:, columns] != 0)).astype("f4")
                for some in _blocks(self.cells, self.deployed[name])
            ]
        )
        for _ in range(_LANES):
            row, column = np.unravel_index(lengths.argmax(), lengths.shape)
            if not lengths[row, column]:
                return
            start, end = rows[row, None], columns[column, None]
            yield Lane(
                origin=arena.labels[start[0]],
                to=arena.labels[end[0]],
                range=float(ruler.ranges(start, end)[0, 0]),
                mutual=bool(self.cells[end, start][0]),
            )
            # Two places in one ruin share their shots, however far apart: their range is 0.
            beside = distances_to_segment(xy[columns], xy[start[0]], xy[end[0]]) < _APART
            lengths[:, beside | (ruler.ranges(end, columns)[0] < _APART)] = 0
            if len(rows) > 1:
                behind = 2 * xy[start[0]] - xy[end[0]]  # a start there would repeat this lane
                beside = distances_to_segment(xy[rows], behind, xy[end[0]]) < _APART
                lengths[beside | (ruler.ranges(rows, start)[:, 0] < _APART)] = 0

    def _staging(
        self, name: str, unseen: Mask, threat: NDArray[np.float64], enemy: Mask
    ) -> Iterator[StagingPlace]:
        """The best places one move out of a zone that no deployed enemy sees."""
        query, zone, xy = self.query, self.homes[name], self.arena.coordinates[:, :2]
        reached = self.moved[name]
        if query.target != query.attacker:
            reached = self.ground.after_move(query.target, zone, self.move)
        places = np.flatnonzero(reached & unseen & ~zone)
        if not len(places) or not enemy.any():
            return
        beyond = [key for key, held in self.held.items() if not (held & zone).any()]
        count = sum((self.within_a_move[key][places] for key in beyond), np.zeros(len(places), int))
        forward = self.arena.ranges(places, enemy).min(axis=1)
        places = places[np.lexsort([forward, np.negative(count), threat[places], count == 0])]
        for _ in range(_STAGING_PLACES):
            if not len(places):
                return
            best = int(places[0])
            yield StagingPlace(
                at=self.arena.labels[best],
                exposure=float(threat[best]),
                objectives=tuple(key for key in beyond if self.within_a_move[key][best]),
            )
            places = places[np.hypot(*(xy[places] - xy[best]).T) >= _APART]


def _blocks(cells: NDArray[np.uint8], rows: Mask) -> list[NDArray[np.intp]]:
    """The indices of the chosen rows, in blocks that are small enough to copy."""
    chosen, step = np.flatnonzero(rows), max(1, _BLOCK // cells.shape[1])
    return [chosen[start : start + step] for start in range(0, len(chosen), step)]


def distances_to_segment(
    points: NDArray[np.float64], start: NDArray[np.float64], end: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The distance from each (x, y) to the nearest point of a line segment."""
    to_an_end = np.sqrt(np.minimum(*(((points - at) ** 2).sum(axis=1) for at in (start, end))))
    (x, y), (east, south) = (points - start).T, end - start
    if not (squared := east * east + south * south):
        return to_an_end
    along, aside = (x * east + y * south) / squared, (x * south - y * east) / squared
    return np.where((along > 0) & (along < 1), np.abs(aside) * np.sqrt(squared), to_an_end)


def _mean(values: NDArray[Any], chosen: Mask) -> float:
    return float(values[chosen].mean()) if chosen.any() else 0.0
