"""People and their teams: invitations, tokens, withdrawal, and connecting in place of uploading."""

import pytest

from support.ladder import Caller, Ladder, needs_sandbox
from support.raw_agent import RawAgent
from support.terminal import refusal

pytestmark = needs_sandbox


@pytest.mark.slow
def test_partners_have_their_own_tokens(terminal, db):
    ladder = Ladder(terminal, "--rounds", 1)
    owner, partner, third = ladder.team("ada"), ladder.caller("p" * 32), ladder.caller("t" * 32)
    assert "ALREADY_EXISTS" in refusal(ladder.team, "minimax:depth=9")
    assert "too like 'ada'" in refusal(ladder.team, "Ada")
    replaced, invitation = owner.create_invitation(), owner.create_invitation()
    assert "wrong, used or replaced" in refusal(partner.accept_invitation, replaced)
    person = partner.accept_invitation(invitation, "Bo")
    assert (person.name, person.team, person.is_owner) == ("Bo", "ada", False)
    assert "wrong, used or replaced" in refusal(third.accept_invitation, invitation)
    assert "the limit is 2 people" in refusal(owner.create_invitation)
    assert "Only a team's owner" in refusal(partner.create_invitation)
    assert "Only a team's owner" in refusal(partner.remove_member, owner.caller().id)

    upload = partner.enter()
    assert owner.download(upload.id)
    new = ladder.admin.replace_token(person.id).token
    assert "UNAUTHENTICATED" in refusal(partner.team)
    partner = ladder.caller(new)
    assert [member.token for member in partner.team().members] == ["", ""]
    assert [each.token for each in ladder.admin.course().people] == ["", new]

    owner.remove_member(owner.caller().id)
    assert "in no team" in refusal(owner.download, upload.id)
    assert partner.caller().is_owner
    assert "only the admin can remove" in refusal(partner.remove_member, person.id)
    ladder.team("again", owner.token).send()
    assert "only the admin can remove" in refusal(owner.remove_member, owner.caller().id)


@pytest.mark.slow
def test_with_a_roster_only_its_students_sign_in(terminal):
    terminal.write("roster.csv", "id,name\n0101,Ann Lee\n102,Bo Ek\n")
    ladder = Ladder(terminal, "--rounds", 1, "--roster", "roster.csv")
    ann, bo = ladder.admin.course().without_team
    assert (ann.student, ann.name) == ("0101", "Ann Lee")
    assert "results are private" in refusal(ladder.caller("").leaderboard)
    assert "needs a join code" in refusal(ladder.team, "stranger", "s" * 32)
    assert ladder.caller(bo.token).leaderboard().standings is not None

    invitation = ladder.team("lee", ann.token).create_invitation()
    assert "personal link" in refusal(ladder.caller("s" * 32).accept_invitation, invitation)
    ladder.caller(bo.token).accept_invitation(invitation)
    assert "another name, 'lee'" in refusal(ladder.team, "ek", bo.token)

    ladder.server.stop()
    terminal.write("roster.csv", "id,name\n101,Ann Li\n102,Bo Ek\n103,Cy Ode\n")
    ladder.start()
    people = ladder.admin.course().people
    assert [(each.name, each.team) for each in people] == [
        ("Ann Li", "lee"),
        ("Bo Ek", "lee"),
        ("Cy Ode", ""),
    ]
    assert people[0].token == ann.token
    ladder.server.stop()
    assert ann.token.encode() not in (terminal.folder / "plyground.db").read_bytes()

    terminal.write("roster.csv", "id,name\n101,Bo Ek\n102,Ann Li\n")
    swapped = terminal.run("serve", "--port", 0, "--no-web", *ladder.options, status=2)
    assert "Ann Li has the id 102" in swapped.stderr


@pytest.mark.slow
def test_a_withdrawn_team_is_out_until_it_is_let_back(terminal):
    ladder = Ladder(terminal, "--rounds", 1)
    ada = ladder.team("ada")
    ada.enter()
    assert ladder.admin.update_team("ada", is_withdrawn=True).is_withdrawn
    assert "ada" not in ada.tournament().agents
    assert "withdrawn" in refusal(ada.send)
    ladder.admin.update_team("ada", is_withdrawn=False)
    assert "ada" in ada.tournament().agents

    ladder.server.stop()
    clash = ["serve", "--port", 0, "--no-web", *ladder.options, "--agent", "ada=random"]
    assert "A team is called 'ada'" in terminal.run(*clash, status=2).stderr


@pytest.mark.slow
def test_an_upload_takes_the_place_of_a_connected_agent(terminal):
    ladder = Ladder(terminal, "--rounds", 1, agents=[])
    agent = ladder.server.join("ada", version="laptop")
    ada = ladder.caller(agent.token)
    upload = ada.enter()
    assert [(v.version, v.is_current) for v in ada.team().versions] == [
        (upload.version, True),
        ("laptop", False),
    ]
    assert "ABORTED" in refusal(agent.next_event)
    agent.open(version="laptop")
    assert "plays its upload" in refusal(agent.next_event)


def test_without_uploads_nothing_that_arrives_is_run(terminal, server):
    agent = RawAgent(server.channel, "ada")
    agent.register()
    ada = Caller(server.channel, agent.token)
    assert "takes no uploads" in refusal(ada.send)
    assert "takes no uploads" in refusal(ada.create_challenge, [])
    team = ada.team()
    assert (team.tournament, team.uploads) == (0, [])
    assert "takes no uploads" in team.upload_refusal
