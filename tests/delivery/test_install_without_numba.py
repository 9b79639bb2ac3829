"""Everything but the engine works where Numba is missing, or cannot be imported."""

import pytest

from support.browser import api, fetch, pages_of
from support.terminal import reasons

REMEDY = "Run: pip install --upgrade --only-binary :all: numba"
SMALL = "connect4:width=4,height=4"
# The first makes Python deny that the packages exist. The second is how Numba refuses a new NumPy.
FAULTS = {
    "missing": ("sitecustomize.py", "import sys\nsys.modules.update(numba=None, llvmlite=None)"),
    "broken": ("numba.py", "raise ImportError('Numba needs an older NumPy')"),
}


@pytest.fixture(params=FAULTS)
def fault(request, terminal, monkeypatch):
    """Puts the fault into each process that the test starts."""
    name, code = FAULTS[request.param]
    monkeypatch.setenv("PYTHONPATH", str(terminal.write(f"fault/{name}", code).parent))
    terminal.may_fork = False
    return request.param


only_missing = pytest.mark.parametrize("fault", ["missing"], indirect=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "run -g connect4 -a engine random --rounds 1",
        "solve connect4 --with engine:depth=2",
        "play engine -g connect4",
        "train -g connect4 -o model.json",
    ],
)
def test_what_needs_the_engine_is_refused_with_the_remedy(terminal, fault, command):
    assert REMEDY in terminal.refused(*command.split())
    assert not list(terminal.folder.glob("model*"))


@pytest.mark.slow
def test_rules_are_checked_but_for_compiling(terminal, fault):
    checked = terminal.run("check", "-g", SMALL)
    assert "no problem" in checked.stdout
    assert "was not checked" in checked.stderr
    assert REMEDY in checked.stderr


@pytest.mark.slow
@only_missing
def test_value_iteration_gives_the_same_values(terminal, fault):
    plain, compiled = terminal.json("solve", "pig:goal=6"), terminal.here("solve", "pig:goal=6")
    assert plain | {"seconds": 0} == compiled | {"seconds": 0}


@pytest.mark.slow
@only_missing
def test_an_agent_is_checked_plays_and_is_reviewed_in_the_terminal_and_the_pages(terminal, fault):
    terminal.write_agent("mine.py")
    terminal.run("check", "mine.py", "-g", SMALL)
    assert {match["reason"] for match in terminal.duel("mine.py", game=SMALL)} == {"rules"}
    reviewed = terminal.run("review", 1)
    assert "by alphabeta" in reviewed.stdout
    assert REMEDY in reviewed.stderr
    assert REMEDY in terminal.refused("review", 1, "--with", "engine")

    site = pages_of(terminal.serve(web=True))
    assert api(f"{site}/api/matches/1/review")["search"].startswith("alphabeta")
    assert api(f"{site}/api/play", {"game": SMALL, "opponent": "alphabeta"}, 201)
    assert REMEDY in fetch(f"{site}/api/play", {"game": SMALL, "opponent": "engine"})[1]


@pytest.mark.slow
@only_missing
def test_the_demo_plays(terminal, fault):
    assert terminal.json("demo", "--rounds", 1)["matches"] == 20
    assert set(reasons(terminal.read("matches"))) == {"rules"}
