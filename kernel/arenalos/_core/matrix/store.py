"""Opening a saved matrix. docs/matrices.md describes the format."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, as_path
from arenalos._core.matrix.archive import CHUNK, Archive, Guard
from arenalos._core.matrix.encodings import Bits, Bytes, Form, Sparse, Store
from arenalos._core.matrix.matrix import Matrix
from arenalos._core.matrix.provenance import Provenance
from arenalos._core.matrix.writer import FORMAT
from arenalos._core.rules.custom import CustomRules
from arenalos._core.traits import TRAITS

_ENCODINGS = ("bytes", "bits", "sparse-bytes", "sparse-bits")


def load_matrix(path: StrPath, *, verify: bool = True) -> Matrix:
    """Open a saved matrix, in the same time at any size.

    A file of 2 MiB or more is memory-mapped: processes share one copy, and each part is compared
    with its checksum when it is first read. With `verify=False` those cells are trusted instead.
    A smaller file is read and checked at once.

    >>> import arenalos, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     arenalos.los_matrix(arenalos.load("factory")).save(f"{folder}/factory.npz")
    ...     load_matrix(f"{folder}/factory.npz").pair("0610@8", "0512@4").visible
    True
    """
    try:
        return read_matrix(Archive(as_path(path)), verify)
    except ArenaError as error:
        message = str(error)
    # The first error's traceback would keep the file mapped, and Windows could not write it anew.
    raise ArenaError(message)


def read_matrix(archive: Archive, verify: bool = True) -> Matrix:
    """The matrix in an archive. The labels, and the cells of a mapped one, are read when used."""
    if "format" not in archive.members or "encoding" not in archive.members:
        raise ArenaError(f"{archive.path}: is a zip archive, but not a saved matrix")
    version = int(archive.array("format", "<i8", ()))
    if version > FORMAT:
        raise _newer(archive, f"is in format {version}, and this version reads up to {FORMAT}")
    if version < 1:
        raise archive.damaged(f"there is no format {version}")
    encoding = archive.array("encoding", str, ()).item()
    if encoding not in _ENCODINGS:
        raise _newer(archive, f"has the encoding {encoding!r}")
    with archive.parsing("`about`"):
        about = json.loads(archive.array("about", str, ()).item())
        height, width = map(int, about["shape"])
        max_range = float(about["max_range"]) if encoding.startswith("sparse") else None
        known = _read_about(archive, about)

    store = _read_cells(archive, Form(encoding.endswith("bits"), max_range), height, width)
    chunks = -(-store.data.nbytes // CHUNK)
    # A damaged checksum shows when its chunk is read, so opening need not read them all.
    guard = Guard(archive, store.data, archive.array("checksums", "<u4", (chunks,), check=False))
    lengths = {"absent_rows": height, "absent_columns": width}
    absences = {name: (count,) for name, count in lengths.items() if name in archive.members}
    known |= {name: archive.array(name, np.bool_, shape) for name, shape in absences.items()}
    describe = functools.partial(_read_provenance, archive, known, height, width)
    if not archive.mapped:
        for name in ("rows", "columns", "target_modifier", "cover_modifier"):
            archive.member(name)
        guard(0, store.data.nbytes)
        return Matrix(store, describe() if absences else describe)
    store.check = guard if verify else None
    matrix = Matrix(store, describe() if absences else describe)
    matrix._reopen = (_reopen, (archive.path.absolute(), verify, _stamp(archive)))
    return matrix


def _read_about(archive: Archive, about: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Provenance` that the member `about` holds."""
    known = {key: str(about[key]) for key in ("grid", "arena", "fingerprint")}
    fields = {key: dict(about[key]) for key in ("rules", "attacker", "target")}
    try:
        traits = TRAITS[known["grid"]]
        rules_type: Any = CustomRules if "name" in fields["rules"] else traits.rules_type
        return known | {
            "rules": rules_type(**fields["rules"]),
            "attacker": traits.unit_type(**fields["attacker"]),
            "target": traits.unit_type(**fields["target"]),
        }
    except (KeyError, TypeError, ArenaError):
        raise _newer(archive, "has rules or units that this version does not know") from None


def _read_cells(archive: Archive, form: Form, height: int, width: int) -> Store:
    if form.max_range is None:
        data = archive.array("cells", np.uint8, (height, form.row_bytes(width)), check=False)
        return (Bits if form.visibility_only else Bytes)(data, (height, width))
    starts = archive.array("starts", "<i8", (height + 1,))
    if starts[0] != 0 or (starts[1:] < starts[:-1]).any():
        raise archive.damaged("`starts` is out of order")
    data = archive.array("cells", form.entry_type(width), (int(starts[-1]),), check=False)
    return Sparse(data, (height, width), starts, form)


def _read_provenance(
    archive: Archive, known: dict[str, Any], height: int, width: int
) -> Provenance:
    return Provenance(
        **known,
        rows=tuple(archive.array("rows", str, (height,)).tolist()),
        columns=tuple(archive.array("columns", str, (width,)).tolist()),
        target_modifier=archive.array("target_modifier", np.uint8, (width,)),
        cover_modifier=archive.array("cover_modifier", np.uint8, (width,)),
    )


def _newer(archive: Archive, cause: str) -> ArenaError:
    return ArenaError(f"{archive.path}: {cause}. A newer arenalos wrote it: upgrade to read it")


def _stamp(archive: Archive) -> list[int]:
    """What tells one content of a file from another, without reading it: its members' CRCs."""
    return [member.CRC for member in archive.members.values()]


def _reopen(path: Path, verify: bool, stamp: list[int]) -> Matrix:
    """Unpickle a mapped matrix, unless its file has changed since `stamp` was taken."""
    matrix = load_matrix(path, verify=verify)
    if matrix._reopen is None or matrix._reopen[1][-1] != stamp:
        raise ArenaError(f"{path}: has changed since its matrix was pickled. Open it again")
    return matrix
