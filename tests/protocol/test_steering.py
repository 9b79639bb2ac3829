"""Tournaments on a server, steered by the command line and followed over gRPC."""

import grpc
import pytest

from plyground.v1 import agents_pb2, results_pb2
from plyground.v1 import tournaments_pb2 as pb
from plyground_agents.transport.wire import bearer
from support.raw_agent import begin_match
from support.terminal import free_port, wait_until


def state_of(server, id=0):
    return server.tournaments.GetTournament(pb.GetTournamentRequest(id=id)).tournament


def steer(terminal, server, *words):
    return terminal.json("tournament", *words, "--server", server.address)


def resign(one, other):
    first, second = begin_match(one, other)
    first.send(resign=agents_pb2.Resign(match_id=first.expect("turn").match_id))
    return first.expect("match_end"), second.expect("match_end")


@pytest.mark.slow
def test_a_latecomer_plays_everyone_and_joins_the_leaderboard(terminal):
    server = terminal.serve("-g", "coins", "-a", "random", "alphabeta", "--open", "--rounds", 2)
    server.wait_for("coins, 4 matches")
    terminal.write_agent("late.py")
    terminal.start("agent", "late.py", "--server", server.address).wait_for("against alphabeta")
    server.wait_for("coins, 12 matches")

    assert steer(terminal, server, "close", 1)["open"] is False
    server.wait_for("Finished tournament 1")
    board = terminal.json("leaderboard", "--server", server.address)
    assert board == terminal.read("leaderboard")
    played = {row["agent"]: row["wins"] + row["losses"] for row in board["standings"]}
    assert played == {"alphabeta": 8, "random": 8, "late": 8}
    (token,) = (terminal.folder / "config/tokens").iterdir()
    assert token.stat().st_mode & 0o077 == 0


def test_a_new_version_is_scheduled_afresh_and_an_old_one_goes_on_where_it_was(terminal):
    server = terminal.serve("-g", "coins", "--rounds", 1)
    server.wait_for("Started")
    rival, old = server.join("rival"), server.join("mine", version="old")
    resign(rival, old)
    rival.expect("match_start")
    old.drop()
    rival.expect("match_end")

    new = server.join("mine", version="new")
    resign(rival, new)
    resign(rival, new)
    resign(rival, server.join("mine", version="old"))
    assert (state_of(server).matches_played, state_of(server).matches_scheduled) == (4, 4)
    table = terminal.run("leaderboard").stdout
    assert all(name in table for name in ["mine@old", "mine@new", "rival "])


@pytest.mark.slow
def test_pause_lets_a_match_finish_and_cancel_voids_one(terminal, server):
    a, b = server.join("a"), server.join("b")
    steer(terminal, server, "create", "-g", "coins", "-a", "a", "b", "--move-time", "1m")
    assert steer(terminal, server, "pause", 1)["state"] == "paused"
    resign(a, b)
    steer(terminal, server, "create", "-g", "pig", "-a", "a", "b")
    assert a.expect("match_start").game == "pig"
    assert steer(terminal, server, "resume", 1)["state"] == "running"
    cancelled = steer(terminal, server, "cancel", 2)
    assert (cancelled["state"], cancelled["matches_played"], cancelled["void_attempts"]) == (
        "cancelled",
        0,
        1,
    )
    assert not a.expect("match_end").HasField("outcome")
    assert a.expect("match_start").game == "coins"

    listed = steer(terminal, server, "list")
    assert [(t["id"], t["matches_played"], t["matches_scheduled"]) for t in listed] == [
        (1, 1, 10),
        (2, 0, 10),
    ]
    for order, message in [
        ("pause 2", "over"),
        ("close 1", "not open"),
        ("pause 9", "latest is 2"),
    ]:
        assert message in terminal.refused("tournament", *order.split(), "--server", server.address)


def test_a_fixed_field_does_not_wait_for_ever(terminal, server):
    here = server.join("here")
    server.join("gone").drop()
    server.wait_for("gone@1 left")
    options = ["-a", "here", "gone", "--rounds", 1, "--startup-time", "1s"]
    steer(terminal, server, "create", "-g", "coins", *options)
    for _ in range(2):
        here.get_ready()
        assert "was not connected" in here.expect("match_end").outcome.detail
    server.wait_for("Finished")


@pytest.mark.slow
def test_watching_and_paging_each_give_every_match_once(terminal):
    server = terminal.serve(
        "-g", "coins:n=5", "-a", "random", "random", "--rounds", 120, "--slots", 8
    )
    server.wait_for("Started")
    news = list(server.tournaments.WatchTournament(pb.WatchTournamentRequest()))
    watched = [match.id for change in news for match in change.matches]
    assert sorted(watched) == list(range(1, 241))
    assert news[-1].tournament.state == pb.TOURNAMENT_STATE_FINISHED

    rest = server.tournaments.WatchTournament(pb.WatchTournamentRequest(after_revision=31))
    assert [match.id for change in rest for match in change.matches] == watched[30:]

    request, pages = results_pb2.ListMatchesRequest(page_size=80), []
    while not pages or request.page_token:
        pages.append(server.results.ListMatches(request))
        request.page_token = pages[-1].next_page_token
    assert [[match.id for match in page.matches] for page in pages] == [
        list(range(start, start + 80)) for start in (1, 81, 161)
    ]
    with pytest.raises(grpc.RpcError, match="at most 1000"):
        server.results.ListMatches(results_pb2.ListMatchesRequest(page_size=1001))


@pytest.mark.posix_signals
def test_a_restarted_server_goes_on_and_its_stop_cost_nobody_anything(terminal):
    port, options = free_port(), ["-g", "coins", "-a", "random", "--rounds", 2]
    server = terminal.serve(*options, port=port)
    wait = "open('thinking', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)\nreturn '1'"
    terminal.write_agent("mine.py", wait)
    agent = terminal.start("agent", "mine.py", "--server", server.address)
    wait_until((terminal.folder / "thinking").exists)
    assert server.stop() == 0
    (terminal.folder / "go").touch()

    terminal.serve(*options, port=port).wait_for("Tournament 1: coins, 4 matches")
    assert {match["reason"] for match in terminal.read("matches")} == {"rules"}
    assert "Match 1 against random: void" in agent.output


def test_a_second_referee_is_refused(terminal, server):
    port = server.address.split(":")[1]
    assert "port is in use" in terminal.refused(
        "serve", "--no-web", "--port", port, "--db", "b.db", status=1
    )
    assert "Another referee" in terminal.refused("serve", "--no-web", "--port", 0, status=1)


def test_a_closed_tournament_waits_for_its_agents_after_a_restart(terminal):
    server = terminal.serve("-g", "coins", "--rounds", 1)
    server.wait_for("Started")
    begin_match(server.join("a"), server.join("b"))
    steer(terminal, server, "close", 1)
    server.stop()

    server = terminal.serve()
    a, b = server.join("a"), server.join("b")
    resign(a, b)
    resign(a, b)
    server.wait_for("Finished tournament 1")


@pytest.mark.slow
def test_neither_a_restart_nor_a_pause_counts_as_absence(terminal, server):
    def let_the_start_up_time_pass(server):
        """Another tournament's absentees show that it has."""
        id = steer(terminal, server, "create", *options, "-a", "x", "y")["id"]
        server.wait_for(f"Finished tournament {id}")

    options = ["-g", "coins", "--rounds", 1, "--startup-time", "2s", "--move-time", "1m"]
    for name in "xy":
        server.join(name).drop()
    a, b = server.join("a"), server.join("b")
    creating = terminal.start(
        "tournament", "create", *options, "-a", "a", "b", "--server", server.address
    )
    begin_match(a, b)
    creating.wait()
    server.stop()

    server = terminal.serve()
    let_the_start_up_time_pass(server)
    steer(terminal, server, "pause", 1)
    for name in "ab":
        server.join(name).drop()
    let_the_start_up_time_pass(server)
    assert state_of(server, 1).matches_played == 0
    token = bearer((terminal.folder / "config/admin-token").read_text().strip())
    server.tournaments.ResumeTournament(pb.ResumeTournamentRequest(id=1), metadata=token)
    resign(server.join("a"), server.join("b"))
    assert terminal.json("matches", "--tournament", 1)[0]["reason"] == "resigned"


def test_remote_matches_do_not_take_the_cores_of_launched_agents(terminal):
    server = terminal.serve("-g", "coins", "-a", "random", "--rounds", 200)
    server.wait_for("Started")
    a, _ = (server.join(name, games=["pig"], slots=300) for name in "ab")
    steer(terminal, server, "create", "-g", "pig", "-a", "a", "b", "--rounds", 200)
    assert len([a.expect("match_start") for _ in range(300)]) == 300
    assert server.join("c").expect("match_start").opponent == "random"


@pytest.mark.slow
def test_a_process_is_not_kept_for_a_tournament_with_other_limits(terminal):
    terminal.write_agent("mine.py", "print(os.getpid()); return 1")
    server = terminal.serve("-g", "coins:n=4", "-a", "mine.py", "random", "--rounds", 1)
    server.wait_for("Finished tournament 1")
    words = ["-g", "coins:n=4", "-a", "mine", "random", "--rounds", 1, "--memory", "1GB"]
    terminal.run("tournament", "create", *words, "--server", server.address)
    server.wait_for("Finished tournament 2")
    printed = [
        set(terminal.read("replay", id)[0]["logs"][0]["output"].split()) for id in range(1, 5)
    ]
    assert not (printed[0] | printed[1]) & (printed[2] | printed[3])
