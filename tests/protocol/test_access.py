import stat

from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from plyground.v1 import agents_pb2, tournaments_pb2
from plyground_agents.transport.wire import bearer
from plyground_app.hosting.referees import join_code_for
from plyground_app.hosting.settings import NetworkSettings
from support.raw_agent import RawAgent
from support.terminal import refusal


def test_it_listens_on_loopback_with_health_and_reflection(server):
    assert server.address.startswith("127.0.0.1:")
    health = health_pb2_grpc.HealthStub(server.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    services = set(ProtoReflectionDescriptorDatabase(server.channel).get_services())
    assert {f"plyground.v1.{n}Service" for n in ("Agent", "Results", "Tournament")} <= services


def test_a_name_belongs_to_its_token_which_is_stored_hashed(terminal, server):
    owner = RawAgent(server.channel, "Zoe\u0308")
    assert owner.register().name == owner.register().name == "Zo\xeb"
    assert "ALREADY_EXISTS" in refusal(RawAgent(server.channel, "Zo\xeb").register)
    assert "another name" in refusal(RawAgent(server.channel, "other", owner.token).register)
    server.stop()
    stored = b"".join(path.read_bytes() for path in terminal.folder.glob("plyground.db*"))
    assert "Zo\xeb".encode() in stored
    assert owner.token.encode() not in stored


def test_bad_names_and_tokens_are_refused(server):
    for name in ["", " a", "a@b", "a\x1b[2J", "a\nb", "x" * 65]:
        assert "INVALID_ARGUMENT: An agent's name" in refusal(
            RawAgent(server.channel, name).register
        )
    assert "16 to 200" in refusal(RawAgent(server.channel, "a", "short").register)


def test_a_stream_needs_a_known_token_and_a_sound_hello(server):
    agent = RawAgent(server.channel, "a")
    agent.open()
    assert "UNAUTHENTICATED" in refusal(agent.next_event)
    agent.register()
    agent.open(greet=False)
    agent.send(ready=agents_pb2.Ready(match_id=1))
    assert "begins with one Hello" in refusal(agent.next_event)
    agent.open(slots=5000)
    assert "at most 1024" in refusal(agent.next_event)
    agent.open(version="local-123")
    assert "INVALID_ARGUMENT" in refusal(agent.next_event)


def test_a_join_code_is_needed_once(terminal):
    server = terminal.serve("--join-code-file", "code")
    agent = RawAgent(server.channel, "a")
    assert "needs a join code" in refusal(agent.register)
    assert "is wrong" in refusal(agent.register, join_code="gu\xe9ss")
    agent.register(join_code=(terminal.folder / "code").read_text())
    assert agent.register().name == "a"


def test_beyond_loopback_there_is_always_a_join_code():
    assert join_code_for(NetworkSettings(host="localhost")) == ""
    assert len(join_code_for(NetworkSettings(host="0.0.0.0"))) >= 32


def test_steering_takes_the_admin_token(terminal, server):
    settings = tournaments_pb2.TournamentSettings(game="coins", open=True)
    create = tournaments_pb2.CreateTournamentRequest(settings=settings)
    path = terminal.folder / "config/admin-token"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    server.tournaments.CreateTournament(create, metadata=bearer(path.read_text().strip()))

    agents_token = bearer(server.join("a").token)
    for verb in ["Create", "Pause", "Resume", "Close", "Cancel"]:
        kind = getattr(tournaments_pb2, f"{verb}TournamentRequest")
        call, request = getattr(server.tournaments, f"{verb}Tournament"), kind()
        assert "UNAUTHENTICATED" in refusal(call, request)
        assert "PERMISSION_DENIED" in refusal(call, request, metadata=agents_token)


def test_the_wire_cannot_name_a_file_to_load(terminal, server):
    terminal.write_agent("mine.py", before="open('ran', 'w')")
    create = ["tournament", "create", "--server", server.address, "--game", "coins", "--open"]
    assert "Unknown agent 'mine.py'" in terminal.refused(*create, "--agent", "mine.py")
    assert not (terminal.folder / "ran").exists()


def test_an_owner_keeps_its_name_when_a_local_referee_moves_to_another_port(terminal):
    for _ in range(2):
        server = terminal.serve()
        terminal.start("agent", "random", "--server", server.address).wait_for("Connected as")
        server.stop()


def test_a_welcome_names_the_tournaments_that_the_agent_is_in(terminal):
    server, entered = terminal.serve("-g", "coins"), {}
    for game in ("coins", "coin"):
        (agent := RawAgent(server.channel, game)).register()
        agent.open(games=[game])
        entered[game] = list(agent.expect("welcome").tournament_ids)
    assert entered == {"coins": [1], "coin": []}
