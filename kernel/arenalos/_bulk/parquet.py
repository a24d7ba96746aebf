"""The visible pairs of a matrix, or of a whole library, as one Parquet table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from arenalos._api.games import game_of
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, check_name, write_atomically
from arenalos._bulk.games import measure_of, needs_arena
from arenalos._bulk.library import Library, arena_of, open_entry
from arenalos._bulk.named import units_of
from arenalos._core.matrix.encodings import Entries, Store
from arenalos._core.matrix.export import NO_ROOM, places_without_room
from arenalos._core.matrix.layers import LAYERS, unpack
from arenalos._core.matrix.matrix import Matrix, provenance_of, store_of
from arenalos._core.matrix.provenance import spell_unit

if TYPE_CHECKING:
    from arenalos._core.arena import Arena
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table

_GROUP = 1 << 19  # about the most visible pairs in a row group, which are held at once
_PAIR = "attacker", "target", "range"
_ANSWERS = "cover", "hindrance", "modifier"
_SETTING = "arena", "source", "loading", "rules", "attacker_unit", "target_unit", "encoding"


def write_parquet(
    matrices: Matrix[Any, Any] | Library, path: StrPath, *, arena: HexArena | Table | None = None
) -> None:
    """Write a row for each visible pair, with its range. It needs the `parquet` extra.

    Args:
        matrices: One matrix, or a library. A library's rows also say which matrix they are of.
        arena: The table of one matrix, for rules under which a ruin's edge decides a range.

    >>> import arenalos, tempfile, pyarrow.parquet
    >>> los = arenalos.los_matrix(arenalos.load("factory"), rows=["0610@8"], columns=["0512@4"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_parquet(los, f"{folder}/seen.parquet")
    ...     pyarrow.parquet.read_table(f"{folder}/seen.parquet")["range"].to_pylist()
    [2.0]
    """
    if not isinstance(matrices, Matrix | Library):
        raise ArenaError(f"expected a Matrix or a Library, not {matrices!r:.80}")
    if arena is not None and game_of(arena) and isinstance(matrices, Library):
        raise ArenaError("an arena is for one matrix: a library's are found from its index")
    check_name(path, ".parquet")
    try:
        import pyarrow.parquet
    except ImportError:
        raise ArenaError(
            'Parquet needs PyArrow: run `pip install ".[parquet]"` in a clone'
        ) from None
    schema = _schema(isinstance(matrices, Library))
    with (
        write_atomically(path) as file,
        # Without Arrow's own schema, readers see plain text where this has dictionaries.
        pyarrow.parquet.ParquetWriter(file, schema, compression="zstd", store_schema=False) as out,
    ):
        for los, its_arena, setting in _each_matrix(matrices, arena):
            for columns in _groups(los, its_arena, setting):
                out.write_table(pyarrow.table(columns).cast(schema))


def _schema(of_library: bool) -> Any:
    import pyarrow as pa

    text = pa.dictionary(pa.int32(), pa.string())
    setting = [*((name, text) for name in _SETTING), ("max_range", pa.float64())]
    pair = zip(_PAIR, (text, text, pa.float64()), strict=True)
    answers = [(name, pa.type_for_alias(LAYERS[name])) for name in _ANSWERS]
    return pa.schema([*setting * of_library, *pair, *answers])


def _each_matrix(
    matrices: Matrix | Library, arena: Arena | None
) -> Iterator[tuple[Matrix, Arena | None, dict[str, Any]]]:
    """Each matrix, its arena if that is at hand, and the columns that say which matrix it is."""
    if isinstance(matrices, Matrix):
        yield matrices, arena, {}
        return
    if not (entries := matrices.entries()):
        raise ArenaError(f"{matrices.folder}: lists no matrix. `arenalos precompute` adds some")
    for entry in entries:
        los = open_entry(matrices, entry, units_of(entry))
        spelled = map(spell_unit, (entry.attacker, entry.target))
        texts = entry.arena, entry.source, entry.loading, entry.rules, *spelled, entry.encoding
        setting = dict(zip(_SETTING, texts, strict=True), max_range=entry.max_range)
        yield los, arena_of(entry) if needs_arena(los) else None, setting


def _groups(los: Matrix, arena: Arena | None, setting: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The columns of each row group of one matrix."""
    import pyarrow as pa

    source, store, measure = provenance_of(los), store_of(los), measure_of(los, arena)
    targets, coded = pa.array(los.columns, pa.string()), pa.DictionaryArray.from_arrays

    def group(size: int, **known: Any) -> dict[str, Any]:
        """Rows with the `known` columns and the setting. The other columns are null."""
        columns = {name: pa.nulls(size) for name in (*setting, *_PAIR, *_ANSWERS)}
        for name, fact in (setting | known).items():
            if isinstance(fact, str):
                columns[name] = coded(np.zeros(size, np.int32), [fact])
            elif fact is not None:
                columns[name] = np.full(size, fact) if np.isscalar(fact) else fact
        return columns

    layers = () if store.form.visibility_only else _ANSWERS
    for start, (counts, columns, cells) in _batches(store):
        rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        yield group(
            len(cells),
            attacker=coded(rows, los.rows[start : start + len(counts)]),
            target=coded(columns.astype(np.int32), targets),
            range=measure and measure(start + rows, columns),
            **{name: unpack(name, cells, source, start + rows, columns) for name in layers},
        )
    for end, other, labels in places_without_room(source):
        yield group(len(labels), **{end: labels, other: NO_ROOM})


def _batches(store: Store) -> Iterator[tuple[int, Entries]]:
    """The first row and the visible pairs of each run of rows that makes a row group."""
    first, size, parts = 0, 0, []
    for start, stop in store.spans():
        parts.append(store.entries(start, stop))
        size += len(parts[-1].cells)
        if size >= _GROUP or (size and stop == store.shape[0]):
            yield first, Entries.joined(parts)
            first, size, parts = stop, 0, []
