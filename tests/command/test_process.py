"""What only a real process shows: its imports, signals and pipes."""

import os
import signal
import subprocess
import sys

import pytest

from tests.matrix.made import made

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")

LIGHT = """
import sys
from arenalos._cli.main import main
helps = [[name, "--help"] for name in main.list_commands(None)]
for words in [["--help"], *helps, ["info", sys.argv[1]], ["info", "factory"]]:
    main(words, standalone_mode=False)
heavy = {"numba", "matplotlib", "scipy", "shapely", "distributed"}
sys.exit(", ".join(heavy & sys.modules.keys()) or None)
"""

# The hash stands for LLVM: a long call into C, which no Python signal handler can interrupt.
STUCK = """
import hashlib
from arenalos._cli.main import main
from arenalos._base.files import write_atomically
import arenalos._cli.export as export

def stuck(**_):
    with write_atomically("m.csv"):
        print("stuck", flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

export.command.callback = stuck
main()
"""


def test_help_and_saved_matrices_import_nothing_heavy(tmp_path):
    made()[0].save(tmp_path / "m.npz")
    words = [sys.executable, "-c", LIGHT, tmp_path / "m.npz"]
    run = subprocess.run(words, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


@posix
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_even_a_call_into_c_and_leaves_no_temporary_file(tmp_path, stop, status):
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, "export", "m.npz", "-o", "m.csv"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # ignored in a job
    ) as process:
        try:
            assert process.stdout.readline() == b"stuck\n"
            assert len(list(tmp_path.iterdir())) == 1
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
            process.send_signal(stop)
            assert process.communicate(timeout=20) == (b"", b"Stopped.\n")
        finally:
            process.kill()
    assert process.returncode == status
    assert not list(tmp_path.iterdir())


@posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "arenalos", "info", "depot", "--labels"]
    run = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


HEXES_ALONE = """
import sys
from arenalos._cli.main import main
for line in sys.argv[1:]:
    main(line.split(), standalone_mode=False)
    assert "shapely" not in sys.modules, line
"""


def test_commands_on_hexes_import_no_shapely():
    lines = ["los depot 0101 0303", "matrix depot --max-range 3", "moves depot 0101"]
    lines += ["compare depot --rules diagram --standable-by tracked", "report factory"]
    run = subprocess.run(
        [sys.executable, "-c", HEXES_ALONE, *lines], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
