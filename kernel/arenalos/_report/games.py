"""The one place where reports choose between hexes and tables."""

from arenalos._core.deployment import Deployment


def deployment_type(grid: str) -> type[Deployment]:
    """The class that says where the sides start in one game, and how far a move takes them."""
    if grid == "hex":
        from arenalos._hex.moves.deployment import HexDeployment

        return HexDeployment
    from arenalos._table.moves.deployment import TableDeployment  # it imports Shapely

    return TableDeployment
