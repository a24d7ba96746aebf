import errno
import io
import os
import sys
import threading

import filelock
import pytest

from arenalos import ArenaError
from arenalos._base import files

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def write(path, data=b"new"):
    with files.write_atomically(path) as file:
        file.write(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_however_it_was_saved(tmp_path, encoding, end):
    (tmp_path / "a").write_bytes(f"año{end}b{end}".encode(encoding))
    assert files.read_text(tmp_path / "a") == "año\nb\n"


def test_a_stray_byte_spoils_no_other_character(tmp_path):
    (tmp_path / "a").write_bytes(b"\xa9 " + "año".encode())
    assert files.read_text(tmp_path / "a")[1:] == " año"


@pytest.mark.parametrize(
    ("data", "message"),
    [(b" \r\n", "is empty"), (b"a\0", "not a text"), ("a".encode("utf-16"), "save it as UTF-8")],
)
def test_what_is_no_text_is_refused(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(ArenaError, match=message):
        files.read_text(tmp_path / "a")


def test_a_text_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(files.MAX_TEXT_BYTES + 1)
    with pytest.raises(ArenaError, match="over the limit of 128 MB"):
        files.read_text(tmp_path / "a")


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), ArenaError)],
)
def test_a_failed_write_leaves_the_old_file_and_no_temporary_file(tmp_path, fault, raised):
    write(tmp_path / "a", b"old")
    with pytest.raises(raised), files.write_atomically(tmp_path / "a") as file:
        file.write(b"half")
        raise fault
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def write_in_pieces(file, pieces):
    with files.writing_behind(file) as write:
        return [write(memoryview(piece)) for piece in pieces]


def test_a_long_run_of_pieces_is_flushed_meanwhile(tmp_path, monkeypatch):
    flushed, pieces = [], [bytes([n]) * (3 << 20) for n in range(3)]
    monkeypatch.setattr(os, "fsync", flushed.append)
    with (tmp_path / "a").open("wb") as file:
        write_in_pieces(file, [b"short", pieces[0]])
        assert not flushed
        assert write_in_pieces(file, pieces) == [3 << 20] * 3
        assert set(flushed) == {file.fileno()}
    assert (tmp_path / "a").read_bytes() == b"".join([b"short", pieces[0], *pieces])
    write_in_pieces(memory := io.BytesIO(), pieces)
    assert memory.getvalue() == b"".join(pieces)


def test_an_error_that_only_the_early_flush_meets_fails_the_write(tmp_path, monkeypatch):
    errors = [OSError(errno.ENOSPC, "No space")]

    def fail_once(_):
        if errors:
            raise errors.pop()

    write(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", fail_once)
    with pytest.raises(ArenaError), files.write_atomically(tmp_path / "a") as file:
        with files.writing_behind(file) as write_piece:
            write_piece(memoryview(bytes(3 << 20)))
            write_piece(memoryview(b"more"))
        pytest.fail("the error was not raised before the last flush")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@posix
def test_links_and_permissions_outlast_a_write(tmp_path):
    real, link = tmp_path / ("r" * 250), tmp_path / "link"
    write(real, b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write(link)
    assert link.is_symlink() and real.read_bytes() == b"new"
    assert real.stat().st_mode & 0o777 == 0o640


@posix
def test_an_output_that_cannot_be_written_is_known_beforehand(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    write(tmp_path / "in")
    os.link(tmp_path / "in", tmp_path / "alias")
    for path, message in [
        (tmp_path / "no" / "a", "No such file"),
        (tmp_path, "is a folder"),
        (tmp_path / "pipe", "a pipe"),
        (tmp_path / ("a" * 300), "too long"),
        (tmp_path / "alias", "is the input"),
        ("", "expected the path"),
        (None, "expected the path"),
    ]:
        with pytest.raises(ArenaError, match=message):
            files.check_writable(path, inputs=["factory", tmp_path / "in"])
    files.check_writable(tmp_path / "fine")
    assert {path.name for path in tmp_path.iterdir()} == {"pipe", "in", "alias"}


def test_a_file_too_big_for_the_disk_is_refused(tmp_path):
    files.require_disk(tmp_path / "a", 1, "")
    with pytest.raises(ArenaError, match=r"needs 1,000,000\.0 TB of disk"):
        files.require_disk(tmp_path / "a", 10**18, "")


def test_only_the_temporary_files_of_dead_processes_are_removed(tmp_path):
    for name in (".a.0123456789ab.part", ".download.part"):
        (tmp_path / name).touch()
    with files.write_atomically(tmp_path / "live"):
        files._temporaries.clear()  # as if another process were writing it
        files.remove_stale_temporaries(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"live", ".download.part"}


@posix
def test_a_temporary_file_removed_before_it_is_locked_is_made_again(tmp_path, monkeypatch):
    lock = filelock.lock_descriptor

    def late(descriptor):
        monkeypatch.setattr(filelock, "lock_descriptor", lock)
        files._temporaries.clear()
        files.remove_stale_temporaries(tmp_path)
        assert not list(tmp_path.iterdir())
        return lock(descriptor)

    monkeypatch.setattr(filelock, "lock_descriptor", late)
    write(tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_lock_holders_take_turns(tmp_path):
    entered = threading.Event()

    def enter():
        with files.locked(tmp_path / "lock"):
            entered.set()

    with files.locked(tmp_path / "lock"):
        threading.Thread(target=enter).start()
        assert not entered.wait(0.1)
    assert entered.wait(10)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write("~/a")
    assert (tmp_path / "a").read_bytes() == b"new"
    with pytest.raises(ArenaError, match="is the input"):
        files.check_writable(tmp_path / "a", inputs=["~/a"])


@posix
def test_a_name_that_the_system_cannot_spell_is_refused():
    with pytest.raises(ArenaError, match="expected the path"):
        write("\ud800")


def test_a_rerun_removes_the_stale_temporaries_of_its_own_file_alone(tmp_path):
    for name in ("m[1].npz", "other.npz"):
        (tmp_path / f".{name}.0123456789ab.part").write_text("left by a kill")
    files.check_writable(tmp_path / "m[1].npz")
    assert [path.name for path in tmp_path.iterdir()] == [".other.npz.0123456789ab.part"]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
def test_an_open_file_is_refused_before_the_work(tmp_path):
    write(tmp_path / "a", b"old")
    with (tmp_path / "a").open("rb"), pytest.raises(ArenaError, match="it is open"):
        files.check_writable(tmp_path / "a")
    write(tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == b"new"
