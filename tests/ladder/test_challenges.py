"""Unrated matches on demand."""

import pytest

from support.ladder import Ladder, agent_source, built, needs_sandbox
from support.terminal import refusal, wait_until

pytestmark = needs_sandbox


def played(caller, *opponents):
    id = caller.create_challenge(opponents).id
    return wait_until(lambda: (challenge := caller.challenge(id)).is_over and challenge)


@pytest.mark.slow
def test_a_challenge_moves_no_rating_and_is_listed_nowhere(terminal, db):
    ladder = Ladder(terminal, "--rounds", 1, "--challenges-per-hour", 2, "--opening-plies", 0)
    ada = ladder.team("ada")
    assert "Upload one first" in refusal(ada.create_challenge, [])
    ada.enter()
    wait_until(lambda: ada.leaderboard().matches == 2)
    before = terminal.read("leaderboard", "--game", "coins:n=9")
    assert "Unknown opponent 'ada'" in refusal(ada.create_challenge, ["ada"])
    assert "room for 1 opponent" in refusal(ada.create_challenge, ["a", "b"])

    challenge = played(ada, "minimax:depth=9")
    assert sorted(match.seat for match in challenge.matches) == ["first", "second"]
    assert not any(match.is_rated for match in challenge.matches)
    assert ada.match(challenge.matches[0].id).moves
    assert not ada.losses().losses[0].is_rated
    assert played(ada).opponents == ["minimax:depth=9"]
    assert "The limit is 2 challenges an hour" in refusal(ada.create_challenge, [])

    assert terminal.read("leaderboard", "--game", "coins:n=9") == before
    assert [each.id for each in ada.tournaments()] == [ada.tournament().id] == [1]
    assert "in 3 tournaments" in terminal.run("verify").stdout


@pytest.mark.slow
def test_a_challenge_goes_before_the_ladder_and_fills_every_seat(terminal):
    agents = ["random", "b=random", "c=random"]
    options = ["--rounds", 10_000, "--concurrency", 1]
    ada = Ladder(terminal, *options, game="pig:seats=3,goal=8", agents=agents).team("ada")
    ada.enter(agent_source().replace("(Agent):", "(Agent):\n    max_seats = 3"))
    challenge = played(ada, "c")
    assert "c" in challenge.opponents
    ids = [match.id for match in challenge.matches]
    assert ids == list(range(ids[0], ids[0] + 3))


@pytest.mark.slow
def test_a_team_that_never_ends_a_match_or_a_build_delays_nobody(terminal):
    ladder = Ladder(terminal, "--rounds", 100, "--concurrency", 2, "--move-time", "10m")
    eve, ada = ladder.team("eve"), ladder.team("ada")
    stalling = agent_source("time.sleep(self.delay); return turn.moves[0]")
    stalling += "    def start(self, match):\n"
    stalling += "        self.delay = 0 if match.opponent == 'sparring partner' else 600\n"
    eve.enter(stalling)
    wait_until(eve.live_matches)
    eve.create_challenge([])
    build = eve.send(built("sleep 600"))
    assert any(upload.state == "building" for upload in eve.watch_upload(build.id))

    ada.enter()
    wait_until(lambda: len(ada.losses().losses) > 2)
    assert not list(ladder.admin.matches(1, "eve"))


@pytest.mark.slow
def test_teams_that_each_use_their_whole_share_still_meet(terminal):
    ladder = Ladder(terminal, "--rounds", 1000, "--concurrency", 2, agents=["random"])
    ladder.admin.steer_tournament("pause", 1)
    for name in ("ada", "bob"):
        ladder.team(name).enter()
    ladder.admin.steer_tournament("resume", 1)

    def opponents():
        matches = sorted(ladder.admin.matches(1, "ada"), key=lambda match: match.id)
        return len(matches) >= 24 and [{match.first, match.second} for match in matches[:24]]

    assert wait_until(opponents).count({"ada", "bob"}) >= 6
