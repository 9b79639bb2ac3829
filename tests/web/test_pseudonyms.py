"""Nothing public shows a student's id, or text that their code chose."""

import contextlib
import re
import shutil

import pytest
from sqlalchemy import select

from plyground.v1 import results_pb2 as pb
from plyground.v1 import tournaments_pb2
from plyground_agents.transport.wire import bearer
from plyground_server.store.columns import now
from plyground_server.store.database import Database
from plyground_server.store.models import AgentRow, MatchRow, VersionRow, VoidAttemptRow
from support.browser import api, fetch, links_in, pages_of
from support.classes import AGENT, agent_that
from support.raw_agent import RawAgent
from support.terminal import Terminal, refusal, wait_until

RUN = ["run", "-g", "coins:n=3", "--submissions", "class", "--reference", "random", "--rounds", 1]
TIED = [f"pupil{n}" for n in range(5)]
PRIVATE = re.compile("pupil|MY NAME")
VOID = 999


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A class beside an agent of the instructor's. One student has left it since the first run."""
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(Terminal(tmp_path_factory.mktemp("class"))) as terminal,
    ):
        patch.setenv("PLYGROUND_CONFIG", str(terminal.folder / "config"))
        for name in TIED:
            terminal.write(f"class/{name}.py", agent_that("return 'MY NAME'"))
        gone = terminal.write("class/pupil_gone.py", AGENT)
        words = [*RUN, "--agent", "teachers=greedy", "--opening-plies", 0, "--name", "hw"]
        terminal.run(*words)
        gone.unlink()
        terminal.run(*words)
    with contextlib.closing(Database(terminal.db, exclusive=True)) as db, db.writing() as session:
        match = session.scalars(select(MatchRow).filter_by(reason="illegal_move")).first()
        void = {"id": VOID, "tournament_id": 1, "round": 1, "ended_at": now()}
        session.add(
            VoidAttemptRow(**void, lineup=match.lineup, cause="pupil0 left before it began.")
        )
        # As if that student's agent had connected by itself, under a label of its choice.
        left = select(VersionRow).join(AgentRow).where(AgentRow.name == "pupil_gone")
        session.scalars(left).one().label = "MY NAME"
    return terminal.folder


@pytest.fixture
def course(terminal, marked):
    shutil.copytree(marked, terminal.folder, dirs_exist_ok=True)
    return terminal


def text_of(folder):
    return "".join(f"{path.name}{path.read_text()}" for path in folder.glob("*.html"))


def everything_at(site):
    """Every page of results that a link leads to, each with its JSON."""
    texts, waiting = {}, ["/", "/api/tournaments/1/leaderboard", f"/matches/{VOID}", "/live"]
    while waiting:
        if (path := waiting.pop()) not in texts:
            texts[path] = fetch(site + path)[1] + fetch(f"{site}/api{path}")[1]
            waiting += [to for to in links_in(texts[path]) if re.match("/(tourn|matches)", to)]
    return "".join(texts.values())


@pytest.mark.slow
def test_a_site_hides_students_unless_told_otherwise(course):
    def site(*options):
        course.run("export", "--site", "site", *options)
        return text_of(course.folder / "site")

    assert {"pupil", "MY NAME"} == set(PRIVATE.findall(site("--no-pseudonyms")))
    usual = site()
    assert not PRIVATE.search(usual)
    for shown in ("<bdi>teachers", "<bdi>random", "played an illegal move"):
        assert shown in usual
    assert course.json("report")["marks"][0]["pseudonym"] in usual
    assert not re.search("pupil|MY NAME|teachers", site("--pseudonyms"))
    assert not PRIVATE.search(course.run("export", "--pseudonyms").stdout)

    assert "MY NAME" in (course.folder / "feedback/pupil0.txt").read_text()
    match = course.read("matches", "--agent", "pupil0")[0]
    assert "played 'MY NAME'" in course.run("replay", match["id"]).stdout


@pytest.mark.slow
@pytest.mark.parametrize("words", [["--read-only"], ["--port", 0]], ids=["read-only", "serve"])
def test_so_do_the_pages_and_their_api(course, words):
    server = course.start("serve", *words, "--web-port", 0)
    everything = everything_at(pages_of(server))
    assert not PRIVATE.search(everything)
    assert "played an illegal move" in everything
    server.stop()
    server = course.start("serve", *words, "--web-port", 0, "--no-pseudonyms")
    assert "pupil0" in fetch(pages_of(server))[1]


@pytest.mark.slow
def test_so_do_the_referees_queries_for_all_but_its_admin(course):
    server = course.serve()
    results, tournaments = server.results, server.tournaments
    match = course.read("matches", "--agent", "pupil0")[0]["id"]
    admin = bearer((course.folder / "config/admin-token").read_text().strip())

    def watch(request, **options):
        return list(tournaments.WatchTournament(request, **options))

    for call, request in [
        (results.GetLeaderboard, pb.GetLeaderboardRequest()),
        (results.GetLeaderboard, pb.GetLeaderboardRequest(game="coins:n=3", prior=2)),
        (results.GetCrossTable, pb.GetCrossTableRequest()),
        (results.ListMatches, pb.ListMatchesRequest()),
        (results.GetMatch, pb.GetMatchRequest(id=match)),
        (tournaments.GetTournament, tournaments_pb2.GetTournamentRequest()),
        (tournaments.ListTournaments, tournaments_pb2.ListTournamentsRequest()),
        (watch, tournaments_pb2.WatchTournamentRequest()),
    ]:
        assert not PRIVATE.search(f"{call(request)}{call(request, metadata=bearer('guess'))}")
        assert PRIVATE.search(str(call(request, metadata=admin)))
    for call, request in [
        (results.GetMatch, pb.GetMatchRequest(id=VOID)),
        (results.ListMatches, pb.ListMatchesRequest(agent="pupi")),
        (results.GetLeaderboard, pb.GetLeaderboardRequest(anchor="pupi")),
        (results.GetLeaderboard, pb.GetLeaderboardRequest(prior=0)),
    ]:
        assert not PRIVATE.search(refusal(call, request))
    assert "NOT_FOUND" in refusal(results.ListMatches, pb.ListMatchesRequest(agent="pupil0"))
    assert "is taken" in refusal(RawAgent(server.channel, "pupil0").register)
    assert "played 'MY NAME'" in course.run("replay", match, "--server", server.address).stdout

    standings = results.GetLeaderboard(pb.GetLeaderboardRequest()).standings
    tied = [row.agent for row in standings[-len(TIED) :] if not row.wins]
    assert tied == sorted(tied)  # And so not in the order of the ids.


@pytest.mark.slow
def test_a_match_in_play_is_under_pseudonyms_too(terminal, db):
    terminal.write("class/pupil.py", agent_that("time.sleep(99)", before="import time"))
    site = pages_of(terminal.start(*RUN, "--move-time", "2m", "--web", "--web-port", 0))
    live = wait_until(lambda: api(f"{site}/api/live")["items"])[0]
    assert re.search(r"player-\w+", str(live))
    pages = [
        "/",
        "/tournaments/1/matches",
        "/api/live",
        f"/matches/{live['id']}",
        f"/api/matches/{live['id']}",
    ]
    for status, text, _ in (fetch(site + path) for path in pages):
        assert status == 200
        assert not PRIVATE.search(text)
