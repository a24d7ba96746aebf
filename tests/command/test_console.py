import io

import numba

from arenalos._cli.console import long_work
from arenalos._jit.decorators import kernel


@kernel
def one():
    return 1


@kernel
def two():
    return 2


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_compiling_is_announced_once_and_only_when_it_happens(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    for announcements in (1, 0):
        with long_work():
            assert one() + two() == 3
        assert capsys.readouterr().err.count("Compiling") == announcements


def test_a_bar_shows_only_on_a_terminal_and_after_a_while(monkeypatch):
    for stream, seconds, shows in [
        (Terminal(), 0, False),
        (io.StringIO(), 9, False),
        (Terminal(), 9, True),
    ]:
        monkeypatch.setattr("sys.stderr", stream)
        clock = iter([0.0])
        monkeypatch.setattr("tqdm.std.time", lambda clock=clock, then=seconds: next(clock, then))
        with long_work() as progress:
            progress(1, 4)
        assert ("Tracing  25%" in stream.getvalue()) == shows
