"""A rating history stays on one scale."""

from statistics import fmean

import pytest

from plyground_server.queries.history import rating_history
from plyground_server.queries.standings import read_leaderboard
from support.stored import create, record_rounds, writing

# Each of these three scores the same against the others in every round.
EVEN_ROUND = [("ann", "bob", 1), ("bob", "ann", 0), ("bob", "cat", 1), ("cat", "bob", 0)]
EVEN_ROUND += [("ann", "cat", 1), ("cat", "ann", 1)]


def dan_loses(but_to=""):
    rivals = ["ann", "bob", "cat"]
    first = [("dan", rival, 1 if rival == but_to else -1) for rival in rivals]
    return first + [(rival, "dan", 1) for rival in rivals]


def history_of(terminal, names, rounds):
    """Return each agent's Elo by round, and its Elo on the leaderboard."""
    with writing(terminal) as session:
        id = create(session, "round-robin", names, rounds=len(rounds))
        record_rounds(session, id, rounds)
        rows = read_leaderboard(session, id).standings
        by_id = rating_history(session, id, [row.version_id for row in rows])
    history = {row.name: by_id.get(row.version_id, {}) for row in rows}
    return history, {row.name: row.elo for row in rows}


@pytest.mark.parametrize(
    "early_round", [EVEN_ROUND + dan_loses(), EVEN_ROUND], ids=["a bound", "a latecomer"]
)
def test_others_do_not_jump_when_a_weak_agent_first_counts_in_the_average(terminal, early_round):
    rounds = [early_round] * 5 + [EVEN_ROUND + dan_loses(but_to="bob"), EVEN_ROUND + dan_loses()]
    history, latest = history_of(terminal, ["ann", "bob", "cat", "dan"], rounds)
    assert latest["dan"] < 1300  # So the others' average has moved far from 1500.
    assert list(history["dan"]) == [6, 7]
    for name in ("ann", "bob", "cat"):
        assert history[name][6] == pytest.approx(history[name][5], abs=30)
    assert {name: elo[7] for name, elo in history.items()} == pytest.approx(latest, abs=0.01)


def test_groups_do_not_jump_when_they_first_meet(terminal, db):
    apart = [("ann", "bob", 0), ("bob", "ann", 0), ("cat", "dan", 0), ("dan", "cat", 0)]
    together = [("ann", "cat", 1), ("cat", "ann", -1), ("bob", "dan", 1), ("dan", "bob", -1)]
    history, latest = history_of(terminal, ["ann", "bob", "cat", "dan"], [apart, together])
    assert latest["ann"] > latest["cat"] + 100
    for group in (["ann", "bob"], ["cat", "dan"]):
        before, after = (fmean(history[name][round] for name in group) for round in (1, 2))
        assert before == pytest.approx(after, abs=0.01)
