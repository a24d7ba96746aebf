"""The checksums of an array that is written in pieces, against zlib's of the whole."""

import io
import zipfile
import zlib

import numpy as np
import pytest

from arenalos._core.matrix.members import CHUNK, AlignedWriter


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize(
    "sizes", [[], [0], [CHUNK], [1, 0, CHUNK - 1, CHUNK + 1, 7], [5, 40 * CHUNK, CHUNK - 5, 3]]
)
def test_checksums_do_not_depend_on_the_pieces(tmp_path, sizes, on_disk):
    rng = np.random.default_rng(0)
    pieces = [rng.integers(256, size=size, dtype=np.uint8) for size in sizes]
    whole = b"".join(piece.tobytes() for piece in pieces)
    with (tmp_path / "pieces.npz").open("w+b") if on_disk else io.BytesIO() as file:
        with AlignedWriter(file) as archive:
            found = archive.stream("cells", np.dtype(np.uint8), None, pieces)
        assert found == [zlib.crc32(whole[at : at + CHUNK]) for at in range(0, len(whole), CHUNK)]
        with zipfile.ZipFile(file) as archive:  # which checks the member's own CRC
            assert np.load(io.BytesIO(archive.read("cells.npy"))).tobytes() == whole
