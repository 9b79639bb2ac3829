"""Past a limit comes a refusal that names it, and everyone else plays on."""

import contextlib
import queue
import time

import grpc
import psutil
import pytest

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import results_pb2, tournaments_pb2
from plyground_agents.transport.wire import bearer
from plyground_common.errors import OverLimit
from plyground_server import limits
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, tournaments
from plyground_server.store.database import Database
from support.raw_agent import RawAgent, begin_match
from support.terminal import refusal

LONG = "x" * 100_000


def registered(server, name="a"):
    agent = RawAgent(server.channel, name)
    agent.register()
    return agent


def end_of(agent):
    def read_on():
        while True:
            agent.next_event()

    return refusal(read_on)


def test_each_length_has_its_limit(terminal, server):
    agent = registered(server)
    admin = bearer((terminal.folder / "config/admin-token").read_text().strip())

    def create(game="coins", rounds=1, **more):
        settings = tournaments_pb2.TournamentSettings(game=game, rounds=rounds, open=True)
        request = tournaments_pb2.CreateTournamentRequest(settings=settings, **more)
        return refusal(server.tournaments.CreateTournament, request, metadata=admin)

    def greet(**hello):
        agent.open(**hello)
        return end_of(agent)

    ask = results_pb2.GetLeaderboardRequest
    for message, limit in [
        (refusal(agent.stub.Register, pb.RegisterRequest(name=LONG)), "1 to 64 characters"),
        (refusal(agent.stub.Register, pb.RegisterRequest(name=50 * LONG)), "4194304"),
        (greet(version=LONG), "1 to 64 characters"),
        (greet(process_id=LONG), "1,000 characters"),
        (greet(games=["coins"] * 1001), "1,000 games"),
        (greet(slots=1025), "at most 1024"),
        (create(seed=LONG), "1,000 characters"),
        (create(agents=[LONG]), "1,000 characters"),
        (create(agents=["a"] * 3001), "3,000 agents"),
        (create(rounds=10**6 + 1), "1000000"),
        (create(game="connect4:width=10"), "from 4 to 9"),
        (create(game=f"coins:n={LONG}"), "1,000 characters"),
        (
            refusal(server.results.GetLeaderboard, ask(game=f"tree:{3 * LONG}")),
            "200,000 characters",
        ),
        (refusal(server.results.GetLeaderboard, ask(anchor=LONG)), "1,000 characters"),
    ]:
        assert limit in message


@pytest.mark.slow
def test_streams_that_never_say_hello_are_few_and_brief(server):
    registered(server)
    silent = [RawAgent(server.channel, "a") for _ in range(limits.STREAMS_PER_AGENT + 1)]
    for stream in silent:
        stream.open(greet=False)
    server.join("b")
    ends = sorted(map(end_of, silent))
    assert set(ends[:-1]) == {"INVALID_ARGUMENT: No Hello came within 10 seconds."}
    assert ends[-1] == "RESOURCE_EXHAUSTED: The limit is 256 streams of one agent at once."
    server.join("a")


@pytest.mark.slow
def test_guessing_the_join_code_runs_into_the_limit_on_registrations(terminal):
    server = terminal.serve("--join-code-file", terminal.write("code", "the-real-join-code"))
    (known := RawAgent(server.channel, "known")).register(join_code="the-real-join-code")
    guesser = RawAgent(server.channel, "a")
    answers = [
        refusal(guesser.register, join_code="no") for _ in range(limits.REGISTRATIONS_PER_MINUTE)
    ]
    assert answers[-2].startswith("PERMISSION_DENIED")
    assert "1,200 registrations from one address a minute" in answers[-1]
    known.register()


@pytest.mark.parametrize("frames", [[5000], [0] * 20_000], ids=["one huge frame", "empty frames"])
def test_a_flood_ends_its_stream_and_no_other(terminal, frames):
    server = terminal.serve("-g", "coins")
    server.wait_for("Started")
    first, second = begin_match(server.join("a"), server.join("b"))
    turn, flooder = first.expect("turn"), server.join("flooder", games=["pig"])
    move = pb.AgentEvent(reply=pb.Reply(match_id=turn.match_id, turn=1, move="3"))
    for size in frames:
        flooder.send_frame([move] * size)
    assert "events that answer nothing is 4,096 at once" in end_of(flooder)
    first.answer(turn, "1")
    assert second.expect("turn").new_moves == ["1"]


def test_events_out_of_order_change_nothing(terminal):
    server = terminal.serve("-g", "coins")
    server.wait_for("Started")
    a, b = server.join("a"), server.join("b")
    for agent in (a, b):
        agent.send(reply=pb.Reply(match_id=1, turn=1, move="3"))
        agent.send(resign=pb.Resign(match_id=2))
        agent.send()
    first, second = begin_match(a, b)
    turn = first.expect("turn")
    second.answer(turn, "2")
    first.send(ready=pb.Ready(match_id=1))
    first.answer(turn, "1")
    assert second.expect("turn").new_moves == ["1"]
    second.send(hello=pb.Hello())
    assert "one Hello" in end_of(second)


@pytest.mark.slow
def test_a_client_that_stops_reading_is_dropped_in_bounded_memory(terminal):
    """Each announcement holds a whole large tree, and the deaf one resigns without hearing it."""
    tree = terminal.write("wide.txt", str([10**8 + n for n in range(9000)]))
    server = terminal.serve("-g", f"tree:{tree}", "-a", "random", "--rounds", 10**6)
    server.wait_for("Started")
    referee, outbox = psutil.Process(server.process.pid), queue.SimpleQueue()
    before = referee.memory_info().rss
    options = [("grpc.http2.bdp_probe", 0), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(server.address, options) as channel:
        deaf = RawAgent(channel, "deaf")
        deaf.register()
        call = deaf.stub.Play(iter(outbox.get, None), metadata=bearer(deaf.token))
        outbox.put(pb.PlayRequest(events=[pb.AgentEvent(hello=pb.Hello())]))
        while "stopped reading. The limit is 64 events" not in server.output:
            current = server.tournaments.GetTournament(tournaments_pb2.GetTournamentRequest())
            id = current.tournament.matches_played + 1
            outbox.put(pb.PlayRequest(events=[pb.AgentEvent(resign=pb.Resign(match_id=id))]))
            time.sleep(0.02)  # To stay under the limit on floods.
        assert referee.memory_info().rss - before < 100 * 2**20
        call.cancel()
        outbox.put(None)
    assert server.join("next").expect("match_start").opponent == "random"


@pytest.mark.slow
def test_large_announcements_are_split_into_frames_that_a_client_takes(terminal):
    tree = terminal.write("wide.txt", str([10**8 + n for n in range(9000)]))
    server = terminal.serve("-g", f"tree:{tree}", "--rounds", 40)
    server.wait_for("Started")
    a, _ = (server.join(name, slots=80) for name in "ab")
    assert [a.expect("match_start").match_id for _ in range(80)] == [*range(1, 81)]


def test_versions_have_their_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VERSIONS_PER_AGENT", 3)
    monkeypatch.setattr(limits, "VERSIONS_PER_TOURNAMENT", 2)
    database = Database(str(tmp_path / "a.db"), exclusive=True)
    with contextlib.closing(database), database.writing() as session:
        *field, late = (agents.use_version(session, "a", label) for label in "123")
        with pytest.raises(OverLimit, match="3 versions of one agent"):
            agents.use_version(session, "a", "4")
        id = tournaments.create(session, TournamentSettings.of(game="coins"), Seed(b""), field).id
        tournaments.check_room(session, id, field[0])
        with pytest.raises(OverLimit, match="full, at 2 versions"):
            tournaments.check_room(session, id, late)
