"""Code, logs and reports reach only their team and the admin, on every call of every service."""

import grpc
import pytest
from google.protobuf import message_factory

from plyground.v1 import agents_pb2, results_pb2, teams_pb2, tournaments_pb2
from plyground_agents.transport.wire import bearer
from support.ladder import Ladder, agent_source, needs_sandbox
from support.terminal import refusal, wait_until

pytestmark = needs_sandbox

METHODS = [
    method
    for module in (agents_pb2, results_pb2, teams_pb2, tournaments_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]
CODE, LOG, REPORT = b"secret-code", b"secret-log", b"secret-report"
NEEDS_NO_TOKEN = {"ListGames", "ProveToken"}


def requests_for(method, ids):
    """The method's request with each of the ids, and with the names of the team that is wanted."""
    kind = message_factory.GetMessageClass(method.input_type)
    fields = set(method.input_type.fields_by_name)
    for id in ids if {"id", "person_id"} & fields else [0]:
        values = {"id": id, "person_id": id, "team": "ada", "name": "ada", "agent": "ada"}
        yield kind(**{name: value for name, value in values.items() if name in fields})
    if "as_built" in fields:
        yield from (kind(id=id, as_built=True) for id in ids)


def call(channel, method, request, token):
    """Return whether a call succeeded, and the bytes of its first answer or of its refusal."""
    stream = channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")
    metadata = bearer(token) if token else None
    answers = stream(iter([request.SerializeToString()]), metadata=metadata, timeout=30)
    try:
        return True, next(answers)
    except grpc.RpcError as error:
        if error.code().name in ("UNKNOWN", "INTERNAL", "DEADLINE_EXCEEDED"):
            raise
        return False, error.details().encode()
    finally:
        answers.cancel()


@pytest.mark.slow
@pytest.mark.parametrize("is_private", [False, True])
def test_no_call_gives_another_team_or_a_visitor_code_or_logs(terminal, is_private):
    ladder = Ladder(terminal, "--rounds", 1, *["--private"] * is_private, agents=["house=random"])
    ada, eve = ladder.team("ada"), ladder.team("eve")
    choose = "print('secret' + '-log'); return turn.moves[0]"
    ada.enter(agent_source(choose, before="# secret-code"))
    ada.submit("raise ValueError('secret' + '-report')")
    eve.enter()
    challenge = ada.create_challenge(["eve"])
    wait_until(lambda: ada.challenge(challenge.id).is_over)
    wait_until(lambda: (t := ada.tournament()).matches_played == t.matches_scheduled)
    assert "no challenge" in refusal(eve.challenge, challenge.id)
    ids = range(ada.tournament().matches_played + 3)

    def everything(token, methods=METHODS):
        """The calls that succeed, and all that any call says."""
        succeeded, said = set(), b""
        for method in methods:
            for request in requests_for(method, ids):
                is_ok, answer = call(ladder.server.channel, method, request, token)
                succeeded |= {method.name} if is_ok else set()
                said += answer
        return succeeded, said

    for token in ("", "not-anybodys-token", eve.token):
        succeeded, said = everything(token)
        assert not [secret for secret in (CODE, LOG, REPORT) if secret in said]
        assert not succeeded & {"GetTeam", "ListLosses", "ListUploads", "GetCourse"}
        if token != eve.token and is_private:
            assert succeeded == NEEDS_NO_TOKEN
            assert b"house" not in said
        else:
            assert {"GetLeaderboard", "ListMatches", "WatchTournament"} <= succeeded

    reading = [m for m in METHODS if m.name.startswith(("Get", "List", "Watch", "Download"))]
    for token in (ada.token, ladder.admin.token):  # So the same calls do find the secrets.
        assert all(secret in everything(token, reading)[1] for secret in (CODE, LOG, REPORT))
    team = ada.team()
    assert (len(team.members), team.is_withdrawn, team.quota.uploads_today) == (1, False, 2)


@pytest.mark.slow
def test_a_team_sees_its_opponents_by_their_pseudonyms(terminal):
    ladder = Ladder(terminal, "--rounds", 1, "--pseudonyms", agents=[])
    ada, bob = ladder.team("ada"), ladder.team("bob")
    ada.enter()
    bob.enter()
    (loss,) = wait_until(lambda: ada.losses().losses)
    hidden = bob.team().shown_name
    assert hidden.startswith("player-")
    assert loss.opponents == ada.team().opponents == [hidden]
    assert "Unknown opponent 'bob'" in refusal(ada.create_challenge, ["bob"])
    assert ada.create_challenge([hidden]).opponents == [hidden]
    assert "bob" not in repr(ada.team())
