"""The JSON API, and what the server keeps from visitors."""

import re
import sys
from urllib.parse import quote

import pytest

from plyground.v1 import agents_pb2, match_pb2, results_pb2
from plyground_app.browsing.human_matches import HumanMatches
from plyground_app.browsing.replays import Frame
from plyground_app.browsing.workers import WorkerPool
from plyground_games.catalogue import GAMES
from plyground_web.limits import BODY_BYTES
from support.browser import api, fetch, links_in, pages_of
from support.outside import ROOT
from support.raw_agent import begin_match
from support.terminal import wait_until


def test_it_gives_what_the_command_line_does_in_pages(site, results):
    ours = [api(f"{site}/api/tournaments/1/leaderboard?size=3&page={n}") for n in (1, 2)]
    assert [(page["total"], len(page["standings"])) for page in ours] == [(4, 3), (4, 1)]
    printed = results.read("leaderboard", "--cross-table")
    rows = [row for page in ours for row in page["standings"]]
    assert rows == printed["standings"]
    assert all(
        ours[0][key] == printed[key] for key in printed.keys() - {"standings", "cross_table"}
    )
    assert api(f"{site}/api/tournaments")["items"] == results.read("tournament", "list")

    cells = api(f"{site}/api/tournaments/1/cross-table")["cells"]
    assert [cell for row in cells for cell in row if cell] == printed["cross_table"]
    pages = [api(f"{site}/api/tournaments/1/matches?size=10&page={n}") for n in range(1, 5)]
    matches = sorted((m for page in pages for m in page["items"]), key=lambda m: m["id"])
    assert matches == [m | {"plies": len(m["moves"])} for m in results.read("matches")]
    report = api(f"{site}/api/tournaments/1/versions/{rows[0]['version_id']}")
    assert (report["standing"], report["opponents"]) == (rows[0], printed["cross_table"][:3])
    assert report["versions"][0]["version_id"] == rows[0]["version_id"]
    (trend,) = api(f"{site}/api/tournaments/1/history?version_id={rows[1]['version_id']}")
    assert trend["elo"]["3"] == rows[1]["elo"]
    served, review = api(f"{site}/api/matches/1/review"), results.read("review", 1)
    assert [m["grade"] for m in served["moves"]] == [m["grade"] for m in review["moves"]]
    assert served["conclusion"] == review["conclusion"]

    document = api(f"{site}/api/openapi.json")
    assert all(
        route["description"] for path in document["paths"].values() for route in path.values()
    )
    standing = document["components"]["schemas"]["Standing"]["properties"]
    assert "95% interval" in standing["elo_low"]["description"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("tournaments/9", 404, "no tournament 9"),
        ("tournaments/9/matches", 404, "no tournament 9"),
        ("tournaments/1/versions/99", 404, "no version with the id 99"),
        ("tournaments/1/matches?version_id=99", 404, "no version with the id 99"),
        ("tournaments/1/matches?page=9", 404, "The last is 1"),
        ("tournaments/1/matches?forfeit=rules", 400, "is no forfeit"),
        (f"matches/{2**70}", 422, "id: "),
        ("matches/99", 404, "no match 99"),
        ("play/nothing", 404, "no longer kept"),
        ("nothing", 404, "no such page"),
    ],
)
def test_a_mistake_is_named_on_a_page_and_in_json(site, path, status, words):
    assert words in api(f"{site}/api/{path}", status=status)["detail"]
    got, page, _ = fetch(f"{site}/{path}")
    assert (got, words in page, "<h1>" in page) == (status, True, True)


@pytest.mark.slow
def test_no_page_shows_a_log_or_a_seed_and_each_has_the_policy(site):
    seen, unseen = set(), {"/"}
    while unseen:
        seen.add(path := unseen.pop())
        status, text, headers = fetch(site + path)
        assert status == 200, path
        assert headers["content-security-policy"].startswith(
            "default-src 'none'; script-src 'self';"
        )
        assert not any(secret in text for secret in ("PRIVATE WORDS", "KeyError", "private seed"))
        unseen |= set(links_in(text)) - seen if "html" in headers["content-type"] else set()
    assert len(seen) > 60


def test_the_list_of_matches_counts_their_plies(site):
    shown = re.findall(r"(\d*)</td>\s*<td[^>]*><time", fetch(f"{site}/tournaments/1/matches")[1])
    listed = api(f"{site}/api/tournaments/1/matches")["items"]
    assert shown == [str(match["plies"]) for match in listed]


def test_another_site_can_neither_change_nor_read_anything(site):
    play, port = f"{site}/api/play", site.rpartition(":")[2]
    assert fetch(play, {}, origin=site)[0] == 201
    assert fetch(play, {}, origin="http://elsewhere.example")[0] == 403
    assert fetch(play, {}, origin="null")[0] == 403
    assert fetch(play, {}, content_type="text/plain")[0] == 403
    status, text, _ = fetch(site, host=f"elsewhere.example:{port}")
    assert (status, "--web-name" in text) == (403, True)
    for destination, status in {"image": 403, "iframe": 403, "document": 200}.items():
        assert fetch(site, sec_fetch_site="cross-site", sec_fetch_dest=destination)[0] == status


@pytest.mark.slow
def test_the_home_page_skips_a_comparison(results):
    results.run("compare", "greedy", "random", "-g", "coins:n=8")
    site = pages_of(results.start("serve", "--read-only", "--web-port", 0))
    assert api(f"{site}/api/tournaments")["total"] == 2
    assert "36 of 36 matches" in fetch(site)[1]


def test_searches_and_requests_are_bounded(site):
    def refusal(path, body=None, status=400):
        return api(f"{site}/api/{path}", body, status)["detail"]

    assert "Try a depth of 2" in refusal("explore?game=connect4&depth=9")
    assert "Unknown" in refusal("play", {"opponent": "engine:threads=64"})
    assert "cannot play pig" in refusal("play", {"game": "pig", "opponent": "engine"})
    assert refusal(f"explore?game={quote('tree:examples/trees/two-ply.txt')}")
    assert fetch(f"{site}/api/play", {"game": "x" * 2 * BODY_BYTES})[0] == 413


@pytest.mark.parametrize("field", ["depth=0", "depth=deep", "order=any&depth=99"])
def test_the_explorer_names_an_invalid_field_and_keeps_the_others(site, field):
    status, page, _ = fetch(f"{site}/explore?game=coins:n=7&moves=2&{field}")
    assert status == 422
    assert f'role="alert">{field.partition("=")[0]}: ' in page
    assert 'name="parameters" value="n=7"' in page
    assert 'name="moves" value="2"' in page
    assert "Take back" not in page


def test_the_explorer_runs_no_file(site, tmp_path):
    agent, sign = tmp_path / "mine.py", tmp_path / "ran"
    agent.write_text(f"open({str(sign)!r}, 'w')")
    for page in ("explore", "api/explore"):
        address = f"{site}/{page}?game=coins:n=3"
        assert fetch(f"{address}&algorithm={quote(str(agent))}")[0] in (400, 422)
        status, body, *_ = fetch(f"{address}&with={quote(str(agent))}&searcher={quote(str(agent))}")
        assert status == 200
        assert "alphabeta on coins" in body
    assert not sign.exists()


def test_a_persons_slip_or_repeated_click_loses_nothing(site):
    match = f"{site}/api/play/{api(f'{site}/api/play', {'game': 'coins:n=9'}, 201)['key']}"
    assert "legal moves are 1 2 3" in api(f"{match}/move", {"ply": 0, "move": "7"}, 400)["detail"]
    assert api(f"{match}/move", {"ply": 0, "move": "3"})["legal"] == []
    assert "not your turn" in api(f"{match}/move", {"ply": 1, "move": "3"}, 409)["detail"]
    assert [api(f"{match}/reply", {})["match"]["plies"] for _ in range(2)] == [2, 2]
    assert "moved on" in api(f"{match}/move", {"ply": 0, "move": "3"}, 409)["detail"]


@pytest.mark.slow
def test_a_spectator_sees_no_report_until_the_match_is_over(terminal):
    server = terminal.serve("-g", "coins:n=3", "--move-time", "3m", web=True)
    first, second = begin_match(server.join("ann"), server.join("bob"))
    turn, report = first.expect("turn"), match_pb2.SearchReport(value=0.75)
    first.send(reply=agents_pb2.Reply(match_id=turn.match_id, turn=1, move="2", report=report))
    last, url = second.expect("turn"), f"{pages_of(server)}/api/matches/{turn.match_id}"
    (live,) = server.results.ListLiveMatches(results_pb2.ListLiveMatchesRequest()).matches
    assert (live.match.id, live.plies) == (turn.match_id, 1)
    shown = api(url)
    assert (shown["moves"], [move["value"] for move in shown["move_details"]]) == (["2"], [None])
    agent = api(f"{pages_of(server)}/api/tournaments/1/versions/{shown['first_id']}")
    assert agent["standing"]["name"] == shown["first_name"] == first.name
    assert "still in play" in api(f"{url}/review", status=409)["detail"]
    second.answer(last)
    wait_until(lambda: api(url)["result"])
    assert api(url)["move_details"][0]["value"] == 0.75


@pytest.mark.slow
def test_hidden_moves_stay_hidden_from_a_spectator(terminal):
    terminal.command = (sys.executable, ROOT / "tests/support/faulty_rules.py")
    server = terminal.serve("-g", "secretive", "--move-time", "3m", web=True)
    first, second = begin_match(server.join("ann"), server.join("bob"))
    first.answer(turn := first.expect("turn"))
    second.expect("turn")
    shown = api(f"{pages_of(server)}/api/matches/{turn.match_id}")
    assert (shown["plies"], shown["moves"], shown["frames"]) == (1, [], [])
    assert shown["move_details"] == []


def test_a_person_sees_only_their_own_view_of_a_hidden_game(monkeypatch):
    monkeypatch.setitem(GAMES, "secretive", "support.faulty_rules:Secretive")
    matches = HumanMatches(WorkerPool(1))
    started = matches.start("secretive", "random")
    assert started.match.frames == [Frame(mover="first", view="Coins left: 21")]
    after = matches.move(started.key, 0, "2").match
    assert (after.moves, after.frames) == ([], [])
    assert len(matches.resign(started.key).match.frames) == 2
