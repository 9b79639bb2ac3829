"""The pages of a ladder, a Swiss tournament and a knockout."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from support.browser import AWKWARD, api, fetch, is_wider_than_its_window, links_in, pages_of
from support.stored import create, play, terminal_in, writing

SWISS, KNOCKOUT, LARGE, THREE_SEATS, DUEL, LADDER = range(1, 7)
PHONE = {"width": 360, "height": 700}


def pupils(count):
    return [f"pupil-{number:02}" for number in range(1, count + 1)]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A terminal whose database has a tournament for each of the ids above."""
    with terminal_in(tmp_path_factory.mktemp("schedules")) as terminal:
        with writing(terminal) as session:
            play(session, create(session, "swiss", [AWKWARD, *pupils(6)], rounds=3), 6)
            play(session, SWISS, 6, retiring="pupil-01")
            create(session, "knockout", [AWKWARD, *pupils(5)], rounds=1)
            play(session, KNOCKOUT, level=["pupil-03", "pupil-04"])
            play(session, create(session, "knockout", pupils(65), rounds=1), 9)
            play(session, create(session, "knockout", pupils(7), "pig:seats=3", rounds=1), 7)
            play(session, create(session, "knockout", pupils(2), rounds=1), 0)
            create(session, "ladder", pupils(5), open=True, time_budget="8h")
            play(session, LADDER, 40, level=["pupil-01", "pupil-02"])
            play(session, LADDER, 8, retiring="pupil-03")
        yield terminal


@pytest.fixture(scope="module")
def site(stored):
    return pages_of(stored.start("serve", "--read-only", "--web-port", 0))


@pytest.mark.slow
def test_swiss_rounds_have_points_byes_and_walkovers_and_lead_to_matches(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/tournaments/{SWISS}")
    rows = api(f"{site}/api/tournaments/{SWISS}/leaderboard")["standings"]
    expect(page.locator(".heading")).to_contain_text("Swiss · 3 rounds")
    expect(page.locator(".standings .ranked")).to_have_text([f"{r['points']:g}" for r in rows])
    expect(page.locator(".likely").first).to_have_text(re.compile(r"1st to \d"))
    assert not is_wider_than_its_window(page)
    rounds = page.get_by_role("navigation", name="Round")
    rounds.get_by_text("2").click()
    expect(page.locator(".tie", has_text="walkover")).to_contain_text("pupil-01")
    rounds.get_by_text("1").click()
    expect(page.locator(".tie.bye .points")).to_have_text("2 points")
    expect(page.locator(".tie bdi", has_text="script")).to_have_text(AWKWARD)
    names = page.locator(".tie").first.locator("bdi").all_inner_texts()
    page.get_by_role("link", name="2 matches of tie 1").press("Enter")
    expect(page.locator(".pairings tbody tr")).to_have_count(2)
    assert set(page.locator(".pairings bdi").all_inner_texts()) == set(names)


@pytest.mark.slow
def test_a_bracket_needs_no_script_and_names_its_stages(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/tournaments/{KNOCKOUT}")
        expect(page.locator(".stage h3")).to_have_text(["Quarter-final", "Semi-final", "Final"])
        expect(page.locator(".champion")).to_have_text(f"Winner: {AWKWARD}")
        expect(page.locator(".tie.bye .seed")).to_have_text(["Seed 1", "Seed 2"])
        reached = ["Winner", "Final", *["Semi-final"] * 2, *["Quarter-final"] * 2]
        expect(page.locator(".standings .reached")).to_have_text(reached)
        level = page.locator(".tie", has_text="level, so by seed")
        expect(level.locator("li", has=page.get_by_label("goes on"))).to_contain_text("pupil-03")
        level.get_by_role("link", name="8 matches").click()
        stages = [*["Quarter-final, tie-break"] * 6, *["Quarter-final"] * 2]
        expect(page.locator(".pairings th + td")).to_have_text(stages)
        page.get_by_label("Replay match").first.click()
        expect(page.locator(".breadcrumb")).to_contain_text("quarter-final, tie-break")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("id", "seats", "columns"), [(LARGE, 2, [8, 4, 2, 1]), (THREE_SEATS, 3, [3, 1]), (DUEL, 2, [1])]
)
def test_each_tie_is_level_with_those_that_lead_to_it(page, site, id, seats, columns):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/tournaments/{id}/stages?stage=1")
    middles = page.eval_on_selector_all(
        ".stage",
        """stages => stages.map(stage => [...stage.querySelectorAll(".tie")]
            .map(tie => tie.getBoundingClientRect()).map(box => box.y + box.height / 2))""",
    )
    assert list(map(len, middles)) == columns
    for earlier, later in pairwise(middles):
        means = [sum(earlier[i : i + seats]) / seats for i in range(0, len(earlier), seats)]
        assert later == pytest.approx(means, abs=1)
    assert not is_wider_than_its_window(page)


@pytest.mark.slow
def test_a_large_bracket_is_drawn_in_parts(page, site):
    page.goto(f"{site}/tournaments/{LARGE}")
    expect(page.locator(".stage h3").first).to_have_text("Stage 2")  # The one in play.
    expect(page.locator(".tie")).to_have_count(15)
    page.goto(f"{site}/tournaments/{LARGE}/stages?stage=1&page=8")
    expect(page.locator(".tie").last).to_contain_text("Winner of tie 16")
    page.get_by_text("Follow this part").click()
    expect(page.locator(".stage h2").first).to_have_text("Stage 4")
    expect(page.locator(".tie").last).to_contain_text("Winner of semi-final 2")


@pytest.mark.slow
def test_the_api_gives_each_tie_once_and_refuses_what_is_not_there(site):
    url = f"{site}/api/tournaments/{LARGE}"
    pages = [api(f"{url}/leaderboard?size=30&page={number}") for number in (1, 2, 3)]
    assert sum(len(ties) for page in pages for ties in page["stages"]) == 127
    ties = api(f"{url}/ties?stage=1&size=1&page=2")
    assert (ties["total"], ties["items"][0]["number"]) == (64, 2)
    assert ties["items"][0]["names"] == ["pupil-64", "pupil-65"]
    assert ties["items"][0]["seeds"] == [64, 65]
    assert "no stage 8" in api(f"{url}/ties?stage=8", status=404)["detail"]
    assert "is a ladder" in api(f"{site}/api/tournaments/{LADDER}/ties", status=404)["detail"]
    for path in (f"{LADDER}/stages", f"{LARGE}/stages?stage=1&page=9", f"{SWISS}/stages?stage=9"):
        assert fetch(f"{site}/tournaments/{path}")[0] == 404


@pytest.mark.slow
def test_a_ladder_hides_retired_versions_but_keeps_their_figures(page, site):
    url = f"{site}/api/tournaments/{LADDER}"
    page.goto(f"{site}/tournaments/{LADDER}")
    expect(page.locator(".heading .quiet")).to_contain_text("ladder · time budget of 8 h")
    expect(page.locator("#played")).to_have_text("48 matches so far")
    rows = api(f"{url}/leaderboard")["standings"]
    expect(page.locator(".standings .ranked")).to_have_text([f"{r['elo_low']:.0f}" for r in rows])
    expect(page.locator(".cross tbody tr")).to_have_count(4)
    page.get_by_text("Show retired versions").click()
    expect(page.locator(".cross tbody tr")).to_have_count(5)
    page.locator(".standings").get_by_text("pupil-03").click()
    expect(page.locator(".chart polyline")).to_have_count(1)

    everyone = api(f"{url}/leaderboard?with_retired=true")["standings"]
    assert [row["name"] for row in everyone if row["retired"]] == ["pupil-03"]
    for row in everyone:
        report = api(f"{url}/versions/{row['version_id']}")
        assert report["standing"]["elo"] == pytest.approx(row["elo"], abs=0.1)
        assert sum(each["wins"] for each in report["opponents"]) == row["wins"]
    assert "Round" not in fetch(f"{site}/tournaments/{LADDER}/matches")[1]


@pytest.mark.slow
def test_a_bracket_updates_live(page, site, stored):
    page.goto(f"{site}/tournaments/{DUEL}/stages")
    expect(page.locator(".tie li")).to_have_count(2)
    expect(page.get_by_label("wins")).to_have_count(0)
    with writing(stored) as session:
        play(session, DUEL)
    expect(page.locator("li", has=page.get_by_label("wins")).last).to_contain_text("pupil-01")


@pytest.mark.slow
@pytest.mark.parametrize("id", [SWISS, KNOCKOUT, LADDER])
def test_a_static_copy_has_every_page_and_keeps_pseudonyms(stored, id):
    stored.run("export", "--site", f"site{id}", "--tournament", id, "--pseudonyms")
    folder = stored.folder / f"site{id}"
    texts = {path.name: path.read_text() for path in folder.glob("*.html")}
    extra = "with_retired-1" if id == LADDER else "stages-stage-2"
    assert "player-" in texts[f"tournaments-{id}-{extra}.html"]
    for text in texts.values():
        assert "pupil" not in text
        assert all((folder / link).exists() for link in links_in(text))
