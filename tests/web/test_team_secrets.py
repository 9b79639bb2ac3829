"""Every route is tried, as the application lists them, so that a new one cannot be missed."""

import re
import urllib.request

import pytest
from fastapi.routing import iter_route_contexts

from plyground_app.browsing.backend import Backend
from plyground_app.hosting.pages_config import RefereeInfo, WebConfig
from plyground_web.app import make_app
from support.browser import Session, fetch, pages_of
from support.ladder import Ladder, agent_source, needs_sandbox
from support.terminal import wait_until

SECRETS = {"code": "SECRET-CODE", "log": "SECRET-LOG", "report": "SECRET-REPORT"}
OPEN_TO_ALL = {
    *("/static", "/sign-in", "/api/sign-in", "/api/sign-in/check", "/api/sign-out"),
    *("/join", "/api/join", "/api/teams"),
}


def routes_of(referee):
    app = make_app(Backend(None, WebConfig("", referee=referee)))
    routes = iter_route_contexts(app.routes)
    return {(method, r.path) for r in routes for method in r.methods or ["GET"] if method != "HEAD"}


def walk(site, ids, method, **headers):
    """Yield the route, the status and the text of a request to each route, with each id.

    The query and the body name the team "victim" in every way that any route takes.
    """
    body = {"team": "victim", "name": "victim", "opponent": "victim", "is_withdrawn": True}
    routes = routes_of(RefereeInfo("localhost:1", 1, session_key="any"))
    assert {method for method, _ in routes} == {"GET", "POST"}
    for route in sorted(route for its_method, route in routes if its_method == method):
        for path in {re.sub(r"{\w+}", str(id), route) for id in ids}:
            url = f"{site}{path}?team=victim&name=victim&version_id=1"
            if path == "/api/events":
                yield route, *first_event(url, headers)
            else:
                yield route, *fetch(url, body if method == "POST" else None, **headers)[:2]


def first_event(url, headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, headers=headers)) as stream:
            return stream.status, stream.readline().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()


def as_headers(session):
    return {"cookie": session.cookie, "x-csrf-token": session.csrf_token}


@needs_sandbox
@pytest.mark.slow
@pytest.mark.parametrize("privacy", ["--public", "--private"])
def test_code_logs_and_reports_go_only_to_their_team_and_the_admin(terminal, privacy):
    ladder = Ladder(terminal, privacy, agents=(), web=True)
    site, victim, rival = pages_of(ladder.server), ladder.team("victim"), ladder.team("rival")
    failed = victim.submit(agent_source("raise KeyError('SECRET-' + 'REPORT')"))
    choose = "print('SECRET-' + 'LOG'); return turn.moves[0]"
    entered = victim.enter(agent_source(choose, before="# SECRET-CODE"))
    rival.enter()
    challenge = victim.create_challenge(["rival"])
    wait_until(lambda: victim.challenge(challenge.id).is_over)
    unrated = victim.challenge(challenge.id).matches[0]
    rated = wait_until(lambda: next(victim.matches(1), None))
    ids = {failed.id, entered.id, challenge.id, unrated.id, rated.id, victim.caller().id}
    secrets = SECRETS | {"token": victim.token, "admin's token": ladder.admin.token}

    def seen_by(method, **headers):
        answers = list(walk(site, ids, method, **headers))
        assert not [(route, status) for route, status, _ in answers if status >= 500]
        return {what for what, secret in secrets.items() for *_, text in answers if secret in text}

    # The walk does reach each secret, for those who may have it.
    assert seen_by("GET", **as_headers(Session(site, victim.token))) == {*SECRETS, "token"}
    assert seen_by("GET", authorization=f"Bearer {ladder.admin.token}") == set(SECRETS)

    before, as_rival = victim.team(), as_headers(Session(site, rival.token))
    assert not seen_by("GET", **as_rival)
    assert not seen_by("GET", authorization=f"Bearer {rival.token}")
    assert not seen_by("GET")
    assert not seen_by("POST", **as_rival)
    assert not seen_by("POST")
    after = victim.team()
    assert (after.members, after.uploads) == (before.members, before.uploads)
    assert not after.is_withdrawn

    if privacy == "--private":
        for route, status, text in [*walk(site, ids, "GET"), *walk(site, ids, "POST")]:
            assert route in OPEN_TO_ALL or status == 401, route
            assert "rival" not in text, route
        assert fetch(f"{site}/a-page-of-the-future")[0] == 401
        assert fetch(f"{site}/static/../api/tournaments")[0] == 404
    leaderboard = f"{site}/api/tournaments/1/leaderboard"
    assert "victim" in fetch(leaderboard, authorization=f"Bearer {rival.token}")[1]


def test_a_server_without_teams_has_none_of_their_routes():
    with_teams = routes_of(RefereeInfo("localhost:1", 1, session_key="any"))
    read_only = routes_of(None)
    assert routes_of(RefereeInfo("localhost:1", 1)) == read_only < with_teams
    assert not [path for _, path in read_only if re.search("sign-|admin|upload|my-|join", path)]
