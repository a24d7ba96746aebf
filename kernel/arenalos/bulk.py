"""Matrices too large for memory, and folders of precomputed ones. See docs/bulk.md."""

from arenalos._bulk.blocks import write_matrix
from arenalos._bulk.index import Entry
from arenalos._bulk.library import Library
from arenalos._bulk.parquet import write_parquet
from arenalos._bulk.precompute import Summary, precompute

__all__ = ["Entry", "Library", "Summary", "precompute", "write_matrix", "write_parquet"]
