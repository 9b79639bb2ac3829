"""The engine works when its cache does not. A small module stands in for the kernel."""

import contextlib
import shutil

import pytest

from plyground_agents.engine import progress
from plyground_agents.engine.loading import compiled_for
from plyground_games import load_game

SOURCE = """
import numba

@numba.njit("int64()", **COMPILED)
def first():
    return NUMBER

@numba.njit("int64()", **COMPILED)
def second():
    return first() + 1
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def load(terminal, cache):
    """Loads the module for a game, checks what it computes, and returns the progress reported."""
    source = terminal.write("small.py", SOURCE)

    def load(number=5):
        counts = []
        with progress.watching(counts.append):
            module = compiled_for(load_game(f"coins:n={number}"), source, NUMBER=number)
        assert module.second() == number + 1
        return counts

    return load


@contextlib.contextmanager
def files_limited_to(size):
    """Has the kernel fail longer writes, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("size", [0, 3000], ids=["no room", "room for the index alone"])
def test_on_a_full_disk_each_function_compiles_once_and_is_saved_when_there_is_room(load, size):
    with files_limited_to(size):
        assert load() == [0, 1, 1]
    assert load() == [0, 1, 1]
    assert load() == []


def test_a_cache_that_cannot_be_made_is_done_without(load, cache):
    cache.touch()
    assert load() == [0, 1, 1]


@pytest.mark.parametrize("name", ["lock", "*.nbi", "*.nbc"])
def test_a_file_that_cannot_be_opened_is_done_without(load, cache, name):
    load()
    next(cache.rglob("compiled")).unlink()
    (next(cache.glob("engine/*")) / "lock").touch()  # On Windows, its release removes it.
    for path in list(cache.rglob(name)):
        path.unlink()
        path.mkdir()
    load()


def test_games_never_share_code_through_the_folder_that_numba_falls_back_on(load, cache):
    for number in (5, 6):
        load(number)
    for folder in list(cache.glob("engine/*/*/")):
        shutil.rmtree(folder)
        folder.touch()
    for number in (5, 6):
        assert load(number) == [1, 1]
