"""Each agent's record by seat, and the lists of its matches and its losses."""

import contextlib
import csv
import io
import random
import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

import plyground
from plyground_games import load_game
from plyground_games.outcomes import Departure, Outcome, Reason
from plyground_games.seats import ALL_SEATS
from plyground_server.records import Attempt, Fixture, State
from plyground_server.rpc import client
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, attempts, ratings, tournaments
from plyground_server.store.database import Database
from support.browser import AWKWARD, api, is_wider_than_its_window, pages_of
from support.release import RELEASES
from support.terminal import Terminal

EIGHT_SEATS, TWO_SEATS = 1, 2
FIELD = [("mine", "1"), ("mine", "10"), (AWKWARD, "1")]
WORDS = [seat.word for seat in ALL_SEATS]


def store(session, game, rounds):
    """Store made-up matches. With more seats than versions, a version fills several."""
    rng, traits = random.Random(1), load_game(game).traits
    field = [agents.use_version(session, *version) for version in FIELD]
    settings = TournamentSettings.of(game=game, rounds=10_000)  # So its history takes few fits.
    row = tournaments.create(session, settings, Seed(b"seed"), field)
    played, last_id = [], attempts.last_attempt_id(session)
    for round in range(1, rounds + 1):
        seated = (rng.sample(field, 3) * 3)[: traits.seats]
        crashes = dict.fromkeys(traits.all_seats, Departure(Reason.CRASH)) if round == 1 else {}
        outcome = Outcome.of(traits, rng.choices([-1, 0, 1], k=traits.seats), departures=crashes)
        fixture = Fixture(round, tuple(seated))
        played.append(Attempt(last_id + round, row.id, fixture, outcome, [], 0))
    attempts.record(session, played)
    tournaments.set_state(session, row.id, State.FINISHED, closed=False)
    ratings.save(session, ratings.refit(session, row.id))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(Terminal(tmp_path_factory.mktemp("by_seat"))) as terminal,
    ):
        patch.setenv("PLYGROUND_CONFIG", str(terminal.folder / "config"))
        database = Database(terminal.db, exclusive=True)
        with contextlib.closing(database), database.writing() as session:
            store(session, "pig:seats=8", 12)
            store(session, "tictactoe", 270)
        yield terminal


@pytest.fixture(scope="module")
def server(stored):
    return stored.serve(web=True)


def check_records(results, tournament):
    """Count the records afresh from the matches. One that every seat forfeited is not rated."""
    counted = Counter(
        (seat.version_id, word, seat.outcome)
        for match in results.matches(tournament)
        for word, seat in zip(WORDS, match.seats, strict=False)
        if match.result != "0-0"
    )
    board = results.leaderboard(tournament)
    for row in board.standings:
        assert [(r.seat, r.wins, r.draws, r.losses) for r in row.by_seat] == [
            (word, *(counted[row.version_id, word, end] for end in ("won", "drawn", "lost")))
            for word in WORDS[: board.seats]
        ]
        assert sum(record.losses for record in row.by_seat) == row.losses


@pytest.mark.slow
@pytest.mark.parametrize("tournament", [EIGHT_SEATS, TWO_SEATS])
def test_records_by_seat_are_the_same_in_every_form(stored, server, tournament):
    local, remote = plyground.open(stored.db), plyground.open(server=server.address)
    check_records(local, tournament)
    standings = local.leaderboard(tournament).standings
    assert remote.leaderboard(tournament).standings == standings
    refitted = local.leaderboard(tournament, prior=2).standings
    assert {r.name: r.by_seat for r in refitted} == {r.name: r.by_seat for r in standings}

    asked = ("leaderboard", "--tournament", tournament)
    rows = stored.read(*asked)["standings"]
    assert rows == api(f"{pages_of(server)}/api/tournaments/{tournament}/leaderboard")["standings"]
    sheet = csv.DictReader(io.StringIO(stored.run(*asked, "--format", "csv").stdout))
    for row, cells in zip(rows, sheet, strict=True):
        assert all(cells[f"{r['seat']}_wins"] == str(r["wins"]) for r in row["by_seat"])
    last_line = repr(local.leaderboard(tournament)).splitlines()[-1]
    assert last_line.split()[2:] == list(map(str, standings[-1].by_seat))


def test_an_upgraded_database_has_its_records_by_seat(terminal):
    shutil.copy(RELEASES / "0.1.0" / "results.sqlite", terminal.db)
    results = plyground.open(terminal.db)
    for tournament in results.tournaments():
        check_records(results, tournament.id)


@pytest.mark.parametrize(("agent", "labels"), [("mine", ["1", "10"]), ("mine@1", ["1"])])
def test_losses_are_listed_alike_here_and_in_a_servers_pages(
    stored, server, monkeypatch, agent, labels
):
    monkeypatch.setattr(client, "_PAGE_SIZE", 7)
    local, remote = plyground.open(stored.db), plyground.open(server=server.address)

    def own_seats(match):
        seats = zip(WORDS, match.seats, strict=False)
        return {word: s for word, s in seats if s.agent == "mine" and s.version in labels}

    losses = [m for m in local.matches() if any(s.place > 1 for s in own_seats(m).values())]
    assert local.matches(agent=agent, lost=True) == remote.matches(agent=agent, lost=True) == losses
    assert all(match.seats_of(agent) == own_seats(match) for match in losses)


def test_the_command_says_how_each_match_went_for_the_agent(stored):
    lines = stored.run("matches", "--agent", "mine", "--lost").stdout.splitlines()
    assert lines[0].split()[:4] == ["Id", "Round", "Outcome", "Seat"]
    assert all("lost" in line for line in lines[2:])
    assert any("won, lost first, second" in " ".join(line.split()) for line in lines)

    sheet = stored.run("matches", "--agent", AWKWARD, "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert {row["agent_outcome"] for row in rows} == {"won", "drawn", "lost"}
    assert all(row[row["agent_seat"]] == AWKWARD for row in rows)
    assert "Add --agent" in stored.refused("matches", "--lost")
    with pytest.raises(plyground.PlygroundError, match="name the agent"):
        plyground.open(stored.db).matches(lost=True)


@pytest.mark.slow
def test_the_pages_lead_from_a_record_by_seat_to_the_losses(stored, server, page):
    site, results = pages_of(server), plyground.open(stored.db)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site}/tournaments/{EIGHT_SEATS}")
    expect(page.locator(".by-seat td")).to_have_count(3 * 8)
    assert not is_wider_than_its_window(page)
    page.locator(".by-seat a").first.click()
    expect(page.locator(".seat-records tbody tr")).to_have_count(8)
    assert not is_wider_than_its_window(page)

    (own,) = [row for row in results.leaderboard().standings if row.name == "mine@1"]
    page.goto(f"{site}/tournaments/{TWO_SEATS}")
    page.locator(".by-seat").get_by_role("link", name="mine@1", exact=True).click()
    expect(page.locator(".seat-records")).to_contain_text(str(own.by_seat[1]).replace("-", "–"))
    page.get_by_role("link", name="Losses").click()
    page.locator(".pager").get_by_role("link", name="2").click()
    earliest = results.matches(agent="mine@1", lost=True)[::-1][50:100]
    expect(page.locator(".outcome")).to_have_text(
        [f"lost as {seat}" for match in earliest for seat in match.seats_of("mine@1")]
    )
    assert not is_wider_than_its_window(page)
    page.get_by_role("link", name="Show all results").click()
    expect(page.locator(".outcome .won").first).to_be_visible()
    assert "version_id" in api(f"{site}/api/tournaments/2/matches?lost=1", status=400)["detail"]
