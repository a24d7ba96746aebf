"""Opening a saved matrix. docs/matrices.md describes the formats."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.files import StrPath, as_path
from arenalos._core.labels import Labels
from arenalos._core.matrix import format1, format2
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.encodings import Encoded, Form
from arenalos._core.matrix.matrix import Matrix
from arenalos._core.matrix.provenance import Provenance
from arenalos._core.rules.custom import CustomRules
from arenalos._core.traits import TRAITS

_NEWEST_FORMAT = 2
_ENCODINGS = ("bytes", "bits", "sparse-bytes", "sparse-bits")


def load_matrix(path: StrPath, *, verify: bool = True) -> Matrix:
    """Open a saved matrix, or a library's file.

    Cells are read a block at a time as they are used, and compared with their checksum. So a file
    that is damaged, or is written over while it is open, raises `ArenaError`. With `verify=False`
    the cells of an uncompressed file of 2 MiB or more are trusted instead.

    >>> import arenalos, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     arenalos.los_matrix(arenalos.load("factory")).save(f"{folder}/factory.npz")
    ...     load_matrix(f"{folder}/factory.npz").pair("0610@8", "0512@4").visible
    True
    """
    return open_matrix(as_path(path), flag("verify", verify))


def open_matrix(path: Path, verify: bool = True, units: dict[str, Any] | None = None) -> Matrix:
    """`load_matrix`. For `units`, see `read_matrix`."""
    try:
        return read_matrix(Archive(path), verify, units)
    except ArenaError as error:
        message = str(error)
    # The first error's traceback would keep the file open, and Windows could not write it anew.
    raise ArenaError(message)


def format_of(archive: Archive) -> int:
    """The format of a saved matrix, which must be one that this release reads."""
    if "format" not in archive.members or "encoding" not in archive.members:
        raise ArenaError(f"{archive.path}: is a zip archive, but not a saved matrix")
    version = int(archive.array("format", "<i8", ()))
    if version > _NEWEST_FORMAT:
        cause = f"is in format {version}, and this version reads up to {_NEWEST_FORMAT}"
        raise _newer(archive, cause)
    if version < 1:
        raise archive.damaged(f"there is no format {version}")
    return version


def read_matrix(
    archive: Archive, verify: bool = True, units: dict[str, Any] | None = None
) -> Matrix:
    """The matrix in an archive.

    `units` has an `attacker` and a `target` for it to name, which see as those in the file do.
    """
    version, encoding = format_of(archive), archive.array("encoding", str, ()).item()
    if encoding not in _ENCODINGS:
        raise _newer(archive, f"has the encoding {encoding!r}")
    with archive.parsing("`about`"):
        about = json.loads(archive.array("about", str, ()).item())
        height, width = map(int, about["shape"])
        max_range = float(about["max_range"]) if encoding.startswith("sparse") else None
        known = _read_about(archive, about) | (units or {})
        lengths = {"absent_rows": height, "absent_columns": width}
        absences = about.get("absences", ())
        known |= {name: archive.array(name, np.bool_, (lengths[name],)) for name in absences}
        if about.get("hindrance"):
            known["hindrance"] = archive.array("hindrance", np.uint8, (height, width))

    form = Form(encoding.endswith("bits"), max_range)
    if version == 1:
        store = format1.read_cells(archive, (height, width), form, verify)
    else:
        store = format2.read_cells(archive, (height, width), form)
    describe = functools.partial(_read_provenance, archive, known, height, width)
    # The labels of a large file of format 1 wait until asked, so that it opens in a fixed time.
    can_wait = version == 1 and archive.content is None
    absent = known.get("absent_rows"), known.get("absent_columns")
    matrix = Matrix(store, describe if can_wait else describe(), absent=absent)
    if not isinstance(store, Encoded):
        file = archive.path.absolute(), archive.content, archive.stamp()
        matrix._reopen = _reopen, (*file, verify, units)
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


def _read_provenance(
    archive: Archive, known: dict[str, Any], height: int, width: int
) -> Provenance:
    return Provenance(
        **known,
        rows=Labels(archive.array("rows", str, (height,))),
        columns=Labels(archive.array("columns", str, (width,))),
        target_modifier=archive.array("target_modifier", np.uint8, (width,)),
        cover_modifier=archive.array("cover_modifier", np.uint8, (width,)),
    )


def _newer(archive: Archive, cause: str) -> ArenaError:
    return ArenaError(f"{archive.path}: {cause}. A newer arenalos wrote it: upgrade to read it")


def _reopen(
    path: Path, content: bytes | None, stamp: int, verify: bool, units: dict[str, Any] | None
) -> Matrix:
    """Unpickle a saved matrix, unless its file has changed since `stamp` was taken."""
    archive = Archive(path, content)
    if archive.stamp() != stamp:
        del archive  # or the traceback would keep the file open
        raise ArenaError(f"{path}: has changed since its matrix was pickled. Open it again")
    return read_matrix(archive, verify, units)
