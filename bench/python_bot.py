"""A bot's move ranking in plain Python: `heapq`, dicts and lookups in the same matrix.

Like `rank_moves`, it is given its graph and its matrix ready-made, and it gives the same scores.
It knows nothing of damage or of paths, so it ranks by the weights of 4f117d9, which use neither.
"""

import heapq
import math
from collections import defaultdict

import arenalos
from arenalos._hex.moves.kernel import arrays
from arenalos._hex.moves.network import step_costs
from arenalos.moves import move_table
from bench.fights import RELEASED as WEIGHTS

AHEAD = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))  # columns, half rows
OFF_CENTRE = ((0, 0), (-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5))  # of each half


class PythonBot:
    def __init__(self, arena, tons=50):
        net, los = move_table(arena), arenalos.los_matrix(arena)
        self.visible, self.cover, self.modifier = los.visible, los.cover, los.modifier
        nodes = net.nodes.tolist()
        self.position = [node[arrays.POSITION] for node in nodes]
        self.node_of = {position: node for node, position in enumerate(self.position)}
        self.hazard = [
            bool(node[arrays.FLAGS] & arrays.HAZARD or net.burning[node[arrays.POSITION]])
            for node in nodes
        ]
        self.spot = [
            (n[arrays.COLUMN], 2 * n[arrays.ROW] + n[arrays.COLUMN] % 2, n[arrays.LEVEL])
            for n in nodes
        ]
        self.lands = [node[arrays.BEARS] >= tons for node in nodes]
        self.sunk = [bool(node[arrays.FLAGS] & arrays.SUBMERGED) for node in nodes]
        self.off_centre = [OFF_CENTRE[node[arrays.HALF]] for node in nodes]
        self.steps, self.gaps = defaultdict(list), defaultdict(list)
        for state in range(6 * len(nodes)):
            steps = net.steps[net.first_step[state] : net.first_step[state + 1]]
            costs = step_costs(net, state // 6, steps).tolist()
            for cost, (to, _, kind, limit, near, far) in zip(costs, steps.tolist(), strict=True):
                if limit >= tons and cost < arrays.SHUT:
                    way = to, cost, not kind & arrays.NO_RUNNING, {to, state // 6 + near, to + far}
                    self.steps[divmod(state, 6)].append(way)
        for node in range(len(nodes)):
            self.gaps[node] = net.gaps[net.first_gap[node] : net.first_gap[node + 1]].tolist()

    def apart(self, one, other):
        across = abs(self.spot[one][0] - self.spot[other][0])
        return across + max(abs(self.spot[one][1] - self.spot[other][1]) - across, 0) // 2

    def ahead(self, one, facing, other):
        """Whether a step is not backward."""
        (x, y, _), (far_x, far_y, _) = self.spot[one], self.spot[other]
        return (x - far_x, y - far_y) != AHEAD[facing]

    def on_foot(self, start, facing, points, running, enemies):
        """The least cost of each state, and whether every path so cheap touches a hazard."""
        costs, waiting = {}, [(0, False, start, facing)]
        while waiting:
            spent, risky, node, facing = heapq.heappop(waiting)
            if (node, facing) in costs:
                continue
            costs[node, facing] = spent, risky
            if spent < points:
                heapq.heappush(waiting, (spent + 1, risky, node, (facing + 1) % 6))
                heapq.heappush(waiting, (spent + 1, risky, node, (facing - 1) % 6))
            for to, cost, runs, passes in self.steps[node, facing]:
                if spent + cost <= points and (runs or not running) and not passes & enemies:
                    heapq.heappush(waiting, (spent + cost, risky or self.hazard[to], to, facing))
        return costs

    def beyond(self, half, other):
        """Whether a node is across the line that divides the hex of `half`."""
        (x, y, _), (far_x, far_y, _) = self.spot[half], self.spot[other]
        (east, south), (far_east, far_south) = self.off_centre[half], self.off_centre[other]
        return east * (far_x - x + far_east) + south * (far_y - y + far_south) < 0

    def landings(self, start, points):
        if self.sunk[start]:
            return {}
        flown, waiting, ceiling = {start: 0}, [start], self.spot[start][2] + points
        for node in waiting:
            crossed = any(self.off_centre[node]) and self.beyond(node, start)
            for to, sill, hop in self.gaps[node]:
                if to not in flown and sill <= ceiling and not (crossed and self.beyond(node, to)):
                    hexes = flown[node] + hop
                    if hexes == self.apart(start, to) <= points:
                        flown[to] = hexes
                        waiting.append(to)
        return {node: max(flown[node], 1) for node in waiting[1:] if self.lands[node]}

    def place_score(self, node, enemies):
        """What a place scores whatever the facing, and each enemy's offset and sight."""
        here, (x, y, z), w = self.position[node], self.spot[node], WEIGHTS
        score, lines = w["range"] * min(self.apart(node, enemy) for enemy in enemies), []
        for enemy in enemies:
            there, (far_x, far_y, far_z) = self.position[enemy], self.spot[enemy]
            score += w["height"] * (z - far_z) / len(enemies)
            if seen := bool(self.visible[here, there]):
                score += w["seen"] + w["modifier"] * int(self.modifier[here, there])
                score += w["cover"] * bool(self.cover[here, there])
            if seen_by := bool(self.visible[there, here]):
                score += w["seen_by"] + w["modifier_against"] * int(self.modifier[there, here])
                score += w["cover_against"] * bool(self.cover[there, here])
            lines.append((far_x - x, far_y - y, seen, seen_by))
        return score, lines

    def rank(self, at, facing, walk, jump, enemies, *, remember):
        """(score, position, facing, mode, cost), best first.

        With `remember`, a place is looked up once, and not for each move that ends on it.
        """
        start, foes = self.node_of[at], {self.node_of[enemy] for enemy in enemies}
        walked = self.on_foot(start, facing - 1, walk, False, foes)
        ran = self.on_foot(start, facing - 1, math.ceil(1.5 * walk), True, foes)
        for to, cost, _, passes in self.steps[start, facing - 1]:  # minimum movement
            if cost > walk and not passes & foes and self.ahead(start, facing - 1, to):
                ran.setdefault((to, facing - 1), (cost, False))
        moves = [(*state, "walk" if way[0] else "stand", *way) for state, way in walked.items()]
        moves += [(*state, "run", *way) for state, way in ran.items() if state not in walked]
        for node, cost in self.landings(start, jump).items():
            moves += [(node, way, "jump", cost, False) for way in range(6) if node not in foes]

        ranked, known = [], {}
        for node, way, mode, cost, risky in moves:
            if not remember or node not in known:
                known[node] = self.place_score(node, foes)
            score, lines = known[node]
            score += WEIGHTS["cost"] * cost + WEIGHTS.get(mode, 0)
            score += WEIGHTS["hazard"] * (risky or self.hazard[node])
            for across, down, seen, seen_by in lines:
                if seen or seen_by:
                    along = 3 * across * AHEAD[way][0] + down * AHEAD[way][1]
                    within = along * along - 3 * across * across - down * down
                    score += WEIGHTS["ahead"] * (seen and along >= 0 and within >= 0)
                    score += WEIGHTS["behind"] * (seen_by and along < 0 and within > 0)
            ranked.append((score, self.position[node], way + 1, mode, cost))
        return sorted(ranked, reverse=True)
